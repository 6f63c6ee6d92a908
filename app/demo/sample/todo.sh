#!/usr/bin/env bash
# A to-do list in a text file.
# Usage: todo.sh add TEXT | done NUMBER | list
set -eu

file=${TODO_FILE:-todo.txt}
touch "$file"

add() {
  echo "[ ] $*" >>"$file"
}

finish() {
  awk -v n="$1" 'NR == n { sub(/\[ \]/, "[x]") } 1' "$file" >"$file.new"
  mv "$file.new" "$file"
}

list() {
  grep -n '' "$file" || true
}

case ${1:-list} in
  add) add "${@:2}" ;;
  done) finish "$2" ;;
  list) list "${@:2}" ;;
esac
