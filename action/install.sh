#!/usr/bin/env bash
# Downloads a release's executable, checks it against the release's checksums, and puts it on the PATH.
set -euo pipefail

fail() { echo "::error::$1"; exit 1; }

version=${ACTION_VERSION:-$(jq -j .version "$GITHUB_ACTION_PATH/package.json")}
version=${version#v}
[[ $version =~ ^[0-9][0-9A-Za-z.+-]*$ ]] || fail 'The input "version" must be like 0.1.0.'
[[ $ACTION_REPOSITORY =~ ^[A-Za-z0-9_-]+/[A-Za-z0-9_.-]+$ ]] || fail 'Set the input "repository", like OWNER/loam.'

case $RUNNER_OS in Linux) system=linux ;; macOS) system=darwin ;; Windows) system=windows ;; *) system= ;; esac
case $RUNNER_ARCH in X64) arch=amd64 ;; ARM64) arch=arm64 ;; *) arch= ;; esac
[[ $system && $arch ]] || fail "loam has no executable for $RUNNER_OS on $RUNNER_ARCH."
[[ ! -e /etc/alpine-release ]] || arch+=_musl

archive=loam_${version}_${system}_$arch.zip
sums=loam_${version}_SHA256SUMS
folder=$(mktemp -d "$RUNNER_TEMP/loam.XXXXXX")
cd "$folder"
for name in "$archive" "$sums"; do
  url=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/$name
  curl --fail --silent --show-error --location --retry 3 --output "$name" "$url" || fail "Could not download $url."
done

if command -v sha256sum >/dev/null; then digest=$(sha256sum <"$archive"); else digest=$(shasum -a 256 <"$archive"); fi
grep -qxF "${digest%% *}  $archive" "$sums" || fail "$archive does not match its checksum in $sums."
unzip -q "$archive"
rm "$archive"
./loam version
echo "$folder" >>"$GITHUB_PATH"
