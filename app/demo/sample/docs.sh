#!/usr/bin/env bash
# Writes both READMEs from todo.sh and its tests.
set -eu

usage=$(sed -n 's/^# Usage: //p' todo.sh)
checks=$(grep -c '^expect ' test.sh)

printf '# todo\n\n    %s\n\nThe list is kept in todo.txt.\n\nChecks in test.sh: %s\n' "$usage" "$checks" >README.md
printf '# todo\n\n    %s\n\n清单保存在 todo.txt 中。\n\ntest.sh 中的检查：%s 项\n' "$usage" "$checks" >README.zh-CN.md
echo "wrote README.md and README.zh-CN.md"
