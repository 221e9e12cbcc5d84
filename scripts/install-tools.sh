#!/usr/bin/env bash
# Installs the programs that the tests and the benchmark compare davit with, from conda-forge.
set -euo pipefail
tools="${DAVIT_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/davit-dev/tools}"
conda=$(command -v micromamba || command -v mamba || command -v conda) || {
  echo "install-tools: needs micromamba, mamba or conda on PATH" >&2
  exit 1
}

install() {
  local folder=$1 program=$2
  shift 2
  [ -x "$tools/$folder/bin/$program" ] ||
    "$conda" create --quiet --yes --prefix "$tools/$folder" --override-channels --channel conda-forge "$@"
}

install helm4 helm kubernetes-helm=4.2.0
install helm3 helm kubernetes-helm=3.19.0
install sops sops go-sops=3.13.1
install helmfile helmfile helmfile=1.5.2 kubernetes-helm=4.2.0
