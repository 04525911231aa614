#!/usr/bin/env bash
# Writes the report to the pull request, over this action's earlier comment if there is one.
set -euo pipefail

number=$(jq -j '.pull_request.number // empty' "$GITHUB_EVENT_PATH")
[[ $number ]] || exit 0
folder=$(mktemp -d "$RUNNER_TEMP/loam-comment.XXXXXX")

# api METHOD PATH [CURL-OPTION...]. The token goes through standard input, where no other process sees it.
api() {
  echo "header = \"Authorization: Bearer $ACTION_TOKEN\"" |
    curl --config - --fail --silent --show-error --header 'Accept: application/vnd.github+json' \
      --request "$1" "$GITHUB_API_URL/$2" "${@:3}"
}

marker=$(jq -jn '"<!-- loam plan \(env.ACTION_DIRECTORY | @uri) \(env.ACTION_ENVIRONMENT | @uri) -->"')
commit=$(jq -j .pull_request.head.sha "$GITHUB_EVENT_PATH")
{
  echo "$marker"
  # An error may quote a secret, which the runner masks in the log but not in a comment.
  if [[ $ACTION_REPORT ]]; then cat "$ACTION_REPORT"; else echo '### The plan failed.'; fi
  printf '\nFor %s. [The log](%s) has the rest.\n' "$commit" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
} | jq -Rs '{body: .}' >"$folder/comment.json"

# Anybody can write the marker, and could later edit a comment of their own. A workflow's or an app's token has no user.
login=$(api GET user 2>/dev/null | jq -j .login) || login=
issues=repos/$GITHUB_REPOSITORY/issues
id=
for ((page = 1; ; page++)); do
  api GET "$issues/$number/comments?per_page=100&page=$page" >"$folder/page.json"
  id=$(jq -j --arg marker "$marker" --arg login "$login" 'first(.[]
    | select(if $login == "" then .user.type == "Bot" else .user.login == $login end)
    | select(.body | startswith($marker)) | .id)' "$folder/page.json")
  [[ -z $id && $(jq -j length "$folder/page.json") = 100 ]] || break
done

if [[ $id ]]; then request=(PATCH "$issues/comments/$id"); else request=(POST "$issues/$number/comments"); fi
api "${request[@]}" --header 'Content-Type: application/json' --data-binary "@$folder/comment.json" >/dev/null && exit 0
if [[ $(jq -j '.pull_request.head.repo.full_name' "$GITHUB_EVENT_PATH") != "$GITHUB_REPOSITORY" ]]; then
  echo "::warning::A fork's pull request may not write comments. The plan is in the job's summary."
  exit 0
fi
echo '::error::Could not write the comment. Give the job the permission "pull-requests: write".'
exit 1
