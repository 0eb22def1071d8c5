#include "user_folder.hpp"

namespace package {
namespace {

// All the checks share one test case, because compiling the library is slow.
TEST_CASE_METHOD(UserFolder,
                 "FetchContent gives a project the library alone, with no gRPC and no C") {
  // The checkout is committed to a fresh repository, because a clone would lack uncommitted work.
  shell(R"(unset "${!GIT_@}"
           export GIT_CONFIG_GLOBAL=/dev/null
           git init --quiet --initial-branch main orrery
           git -C orrery --work-tree "$SOURCE" add --all
           git -C orrery -c user.name=test -c user.email= commit --quiet --message checkout)");

  // An unoptimised unity build is the quickest way to compile the library.
  shell(R"(cp -r "$SOURCE/tests/package/embedder" game
           unset "${!GIT_@}"
           CC=false cmake -S game -B build -DORRERY_URL="file://$PWD/orrery" \
             -DCMAKE_DISABLE_FIND_PACKAGE_{gRPC,Protobuf,PkgConfig,absl,Catch2}=ON \
             -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
           cmake --build build)");
  CHECK(shell("build/game") == "fell 30 m\n");

  CHECK_THAT(shell("grep -F game/game.cpp build/compile_commands.json"),
             Contains("-ffp-contract=off") && Contains("-isystem"));
  CHECK_THAT(shell("cat build/compile_commands.json"), !Contains(" -W"));
  CHECK(shell("grep ^CMAKE_BUILD_TYPE: build/CMakeCache.txt") == "CMAKE_BUILD_TYPE:STRING=\n");
  CHECK_THAT(shell("ctest --test-dir build --show-only"), Contains("Total Tests: 0"));
  CHECK(shell("find build -name 'CPack*'").empty());

  CHECK(shell(R"(cmake --install build --prefix "$PWD/shipped" >&2
                 rm -r build
                 shipped/bin/game
                 find shipped ! -type d | wc -l)") == "fell 30 m\n2\n");
}

}  // namespace
}  // namespace package
