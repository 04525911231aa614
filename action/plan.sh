#!/usr/bin/env bash
# Plans what a pull request changes, or on any other event everything, and writes the result as Markdown.
set -euo pipefail
export TF_IN_AUTOMATION=1 TF_INPUT=0

folder=$(mktemp -d "$RUNNER_TEMP/loam-plan.XXXXXX")
options=(-recursive)
[[ -z $ACTION_ENVIRONMENT ]] || options+=("-environment=$ACTION_ENVIRONMENT")
base=$(jq -j '.pull_request.base.sha // empty' "$GITHUB_EVENT_PATH")
if [[ $base ]]; then
  if ! git merge-base "$base" HEAD >/dev/null; then
    echo '::error::The checkout lacks the base of the pull request. Give actions/checkout "fetch-depth: 0".'
    exit 1
  fi
  options+=("-changed-since=$base")
fi

# A line of a plan is anybody's text, which the runner must not take for one of its commands.
pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$pause"
trap 'echo "::$pause::"' EXIT

loam init "${options[@]}"
status=0
loam plan "${options[@]}" -lock-timeout=5m -detailed-exitcode -out="$folder/plan" || status=$?
[[ $status = 0 || $status = 2 ]] || exit "$status"

if [[ -e $folder/plan ]]; then
  loam show -format=markdown -max-bytes=64000 "$folder/plan" >"$folder/report.md"
else
  echo '### No root module is affected.' >"$folder/report.md"
fi
cat "$folder/report.md" >>"$GITHUB_STEP_SUMMARY"
{
  echo "report=$folder/report.md"
  if [[ $status = 2 ]]; then printf 'changes=true\nplan-file=%s\n' "$folder/plan"; else echo 'changes=false'; fi
} >>"$GITHUB_OUTPUT"
