#include <orrery/plugin.hpp>

#include "user_folder.hpp"

namespace package {
namespace {

/// Installs Orrery and then moves it to "my orrery", to test that an installation can be relocated.
class Installed : public UserFolder {
 public:
  Installed() {
    // Naming the component keeps CMake from overwriting install_manifest.txt, which may list a real
    // installation.
    shell(R"(DESTDIR=$PWD/staged cmake --install "$BUILD" --prefix /opt/x --component Unspecified
             mv staged/opt/x "my orrery"
             rmdir staged/opt staged)");
  }

  [[nodiscard]] LocalDaemon serve(const Arguments& flags) const {
    return {{path("my orrery/bin/orreryd")}, flags};
  }
  [[nodiscard]] std::string config(const std::string& name) const {
    return path("my orrery/share/orrery/config/" + name + ".toml");
  }
};

TEST_CASE_METHOD(Installed, "the installed daemon runs the million world from its own files") {
  const std::string files = shell("find . | sort");
  LocalDaemon daemon = serve({"--config", config("orrery")});
  CHECK_THAT(status("my orrery", daemon), Catch::Matchers::Matches(R"([^]*\b1,?000,?000\b[^]*)"));

  const std::string mapped = shell("cat /proc/" + std::to_string(daemon.process().pid()) + "/maps");
  CHECK_THAT(mapped, Contains(path("my orrery/lib")) && !Contains(BUILD_FOLDER));
  CHECK_THAT(mapped, Contains("liborrery_ecs.so." + std::to_string(orrery::abi_version)));
  CHECK(daemon.stop() == 0);
  CHECK(shell("find . | sort") == files);
}

TEST_CASE_METHOD(Installed, "the installed daemon finds skirmish by name, also through a link") {
  CHECK_THAT(shell(R"(ln -s "my orrery/bin/orreryd" link
                      ./link --check --config "my orrery/share/orrery/config/skirmish.toml")"),
             Contains("skirmish"));
}

TEST_CASE_METHOD(Installed, "the installed daemon serves outpost and its page from its own files") {
  if (shell(R"(ls "$SOURCE/plugins/outpost/page/dist" || printenv REQUIRE_TEST_TOOLS || true)")
          .empty()) {
    WARN("SKIPPED: outpost's page is not built");
    return;
  }
  const std::string files = shell("find . | sort");
  LocalDaemon daemon = serve({"--config", config("outpost"), "--players-listen", "127.0.0.1:0"});
  const std::string fetch =
      "curl --silent --fail --noproxy '*' http://" + daemon.address("players");
  CHECK_THAT(shell(fetch + "/"), Contains("main.js"));
  CHECK_THAT(shell(fetch + "/main.js | grep -o 'orrery[.]v1'"), StartsWith("orrery.v1"));
  CHECK(daemon.stop() == 0);
  CHECK(shell("find . | sort") == files);
}

TEST_CASE_METHOD(Installed, "the installed orrery-load starts the installed daemon") {
  CHECK_THAT(shell(R"("my orrery/bin/orrery-load" --seconds 1 --rate 200 --no-timing-gates --json \
                        -- --set million.entities=1000)"),
             StartsWith("{"));
}

TEST_CASE_METHOD(Installed, "every public header and proto is installed unchanged") {
  CHECK(shell(R"(diff -r "$SOURCE/ecs/include" "my orrery/include"
                 diff -r "$SOURCE/proto/orrery" "my orrery/share/orrery/proto/orrery")")
            .empty());
}

TEST_CASE_METHOD(Installed, "a plugin built with find_package passes its test and is served") {
  const std::string commands = shell(R"(
      cp -r "$SOURCE/examples/plugin" rockets
      cmake -S rockets -B build -DCMAKE_PREFIX_PATH="$PWD/my orrery" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_DISABLE_FIND_PACKAGE_{gRPC,Protobuf}=ON >&2
      cmake --build build >&2
      build/rockets_test
      cat build/compile_commands.json)");
  CHECK_THAT(commands, Contains("-ffp-contract=off") && Contains("-fvisibility=hidden"));
  CHECK_THAT(commands, Contains("my orrery/include") && !Contains(" -W"));

  const LocalDaemon daemon = serve({"--plugin", path("build/rockets.so")});
  CHECK_THAT(status("my orrery", daemon), Contains("rockets"));
}

TEST_CASE_METHOD(Installed, "a plugin is optimised unless its project chooses otherwise") {
  // The compiler obeys the last of these flags.
  const auto level_with = [&](const std::string& choice) {
    return shell(R"(cmake --fresh -S "$SOURCE/examples/plugin" -B build \
                      -DCMAKE_PREFIX_PATH="$PWD/my orrery" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON )" +
                 choice + R"( >&2
                    grep -oE ' -O\w*' build/compile_commands.json | tail -1 || true)");
  };
  CHECK(level_with("") == " -O3\n");
  CHECK(level_with("-DCMAKE_BUILD_TYPE=Debug").empty());
  CHECK(level_with("-DCMAKE_BUILD_TYPE=MinSizeRel") == " -Os\n");
  CHECK(level_with("-DCMAKE_CXX_FLAGS=-Og") == " -Og\n");
}

TEST_CASE_METHOD(Installed, "a plugin's headers are precompiled, unless that would defeat a tool") {
  const auto precompiles_with = [&](const std::string& choice) {
    return !shell(R"(rm -rf build
                     cmake -S "$SOURCE/examples/plugin" -B build -DCMAKE_CXX_COMPILER_LAUNCHER= \
                       -DCMAKE_PREFIX_PATH="$PWD/my orrery" )" +
                  choice + " >&2\nfind build -name cmake_pch.hxx")
                .empty();
  };
  CHECK(!precompiles_with("-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"));
  CHECK(!precompiles_with("-DCMAKE_CXX_CLANG_TIDY=clang-tidy"));
  CHECK(!precompiles_with("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"));
  REQUIRE(precompiles_with("-DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-Werror"));

  shell("cmake --build build --target rockets >&2");
  const LocalDaemon daemon = serve({"--plugin", path("build/rockets.so")});
  CHECK_THAT(status("my orrery", daemon), Contains("rockets"));
}

TEST_CASE_METHOD(Installed, "find_package refuses a release that is older than the one asked for") {
  CHECK_THAT(shell(R"(
      printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' 'project(game CXX)' \
        'find_package(orrery 999 REQUIRED)' >CMakeLists.txt
      ! cmake -B build -DCMAKE_PREFIX_PATH="$PWD/my orrery" 2>&1)"),
             Contains("version: " ORRERY_VERSION));
}

}  // namespace
}  // namespace package
