# shellcheck shell=bash
# Builds build-fuzz/bin/fuzzer. Sourced by dev.

# libFuzzer needs clang's instrumentation. The libraries, libstdc++ too, stay the toolchain's.
clang_packages=(clangxx=22 compiler-rt=22 llvm-tools=22)

build_fuzzer() {
  local prefix gcc="${env_dir:?}/bin/x86_64-conda-linux-gnu-g++" dir="${root:?}/build-fuzz"
  prefix="${cache_dir:?}/clang-$(echo "${clang_packages[*]}" | sha256sum | cut -c1-12)"
  (
    flock 9
    [[ -e "$prefix/.complete" ]] ||
      create_environment "$prefix" "clang (1.4 GB)" "${clang_packages[@]}"
  ) 9>"$prefix.lock" || exit
  export ASAN_SYMBOLIZER_PATH="$prefix/bin/llvm-symbolizer"

  local flags=(
    --no-default-config "--sysroot=$("$gcc" -print-sysroot)"
    "--gcc-install-dir=$(dirname "$("$gcc" -print-libgcc-file-name)")"
    -gline-tables-only -D_GLIBCXX_ASSERTIONS -w
    "-fsanitize=address,undefined,fuzzer-no-link"
    # These cost the most to compile and to run, and ASan sees nearly all that they would.
    "-fno-sanitize=alignment,function,null,object-size,pointer-overflow,vptr"
    -fsanitize-address-outline-instrumentation
    # Addresses would reach the mutator through these, and no seeded run would repeat.
    "-fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls"
  )
  configure "$dir" -DCMAKE_CXX_COMPILER="$prefix/bin/clang++" -DCMAKE_CXX_FLAGS="${flags[*]}" \
    -DCMAKE_BUILD_TYPE=Fuzz
  cmake --build "$dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target fuzzer >&2
}
