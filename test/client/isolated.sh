#!/usr/bin/env bash
# Runs a command that starts the real client, with no network but loopback and none of the caller's environment.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ ! -d test/client/node_modules/@anthropic-ai/claude-code ]; then
  (cd test/client && npm ci --ignore-scripts)
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The only `claude` on the tests' PATH is the client from npm. A folder that holds another is left out, so what else
# the tests need from it is linked here.
mkdir "$scratch/bin"
ln -s "$PWD/test/client/node_modules/@anthropic-ai/claude-code-linux-$(node -p process.arch)/claude" "$scratch/bin/"
path=$scratch/bin
IFS=: read -ra folders <<<"$PATH"
for folder in "${folders[@]}"; do
  if [ ! -e "$folder/claude" ]; then
    path+=":$folder"
  else
    for program in "$folder"/*; do [ -e "$scratch/bin/${program##*/}" ] || ln -sf "$program" "$scratch/bin/"; done
  fi
done

if [ "$(id -u)" = 0 ]; then isolate=-n; else isolate=-rn; fi

env -i PATH="$path" HOME="$scratch" ${WINNOW_CORPUS:+"WINNOW_CORPUS=$WINNOW_CORPUS"} \
  unshare "$isolate" sh -c \
  'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"' sh "$@"
