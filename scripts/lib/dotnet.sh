# shellcheck shell=bash
# What the C# scripts share. Source it from the repository's root.

target=${CARGO_TARGET_DIR:-target}
[[ $target == /* ]] || target=$PWD/$target
dotnet_home=$target/tools/dotnet

# scripts/install-dotnet puts one there only if PATH has none that will do.
[ ! -x "$dotnet_home/lib/dotnet/dotnet" ] || export DOTNET_ROOT=$dotnet_home/lib/dotnet PATH=$dotnet_home/lib/dotnet:$PATH
export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true
# Then it needs no ICU, which a small machine lacks.
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1

fail() { echo "$1" >&2 && exit 1; }

# msbuild VERB ARGUMENTS...: builds or packs, and leaves no server running.
msbuild() { dotnet "$@" --configuration Release --disable-build-servers --verbosity quiet; }

# built PROGRAM: its assembly.
built() { echo "$target/csharp/bin/$1/release/$1.dll"; }
