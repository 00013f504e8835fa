#!/usr/bin/env bash
# package.sh PROGRAM [VSCE_FLAG...]: makes a .vsix that carries that syclcheck program.
set -euo pipefail

program=$(realpath "${1:?usage: package.sh PROGRAM [VSCE_FLAG...]}")
shift
cd "$(dirname "$0")"
mkdir -p bin
trap 'rm -r bin' EXIT
case $program in
  *.exe) cp "$program" bin/syclcheck.exe ;;
  *) cp "$program" bin/syclcheck ;;
esac
npm run -s package -- "$@"
