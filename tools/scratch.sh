# shellcheck shell=bash
# What the checks of installs share: a scratch folder, and a git repository of this working tree.
# shellcheck source=tools/common.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/common.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset LUA_PATH LUA_CPATH
export TMPDIR=$scratch
use_ccache "$scratch"

repository=$scratch/tensorops

quietly() {
  "$@" >"$scratch/log" 2>&1 || {
    cat "$scratch/log" >&2
    die "failed: $*"
  }
}

make_repository() {
  mkdir "$repository"
  (cd "$root" && project_files . | xargs cp --parents --target-directory="$repository")
  git -C "$repository" -c init.defaultBranch=main init --quiet
  git -C "$repository" add --all
  git -C "$repository" -c user.name=check -c user.email=check -c commit.gpgSign=false \
    commit --quiet --message=Snapshot
}
