#!/usr/bin/env bash
set -eu
export TODO_FILE=$(mktemp)
trap 'rm "$TODO_FILE"' EXIT

expect() {
  if [ "$2" = "$3" ]; then echo "ok    $1"; else echo "FAIL  $1: got $2"; exit 1; fi
}

bash todo.sh add Buy milk
bash todo.sh add 写周报
bash todo.sh done 1

expect "list shows every item" "$(bash todo.sh list | grep -c .)" 2
