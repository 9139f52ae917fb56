#!/usr/bin/env bash
# Runs the real-client suite with no network but loopback, and none of the caller's environment.
# Arguments go to jest.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ ! -d test/client/node_modules/@anthropic-ai/claude-code ]; then
  (cd test/client && npm ci --ignore-scripts)
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [ "$(id -u)" = 0 ]; then isolate=-n; else isolate=-rn; fi

env -i PATH="$PATH" HOME="$scratch" ${WINNOW_CORPUS:+"WINNOW_CORPUS=$WINNOW_CORPUS"} \
  unshare "$isolate" sh -c \
  'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec npm run --silent jest -- "$@" --selectProjects client' sh "$@"
