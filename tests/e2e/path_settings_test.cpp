#include "daemon.hpp"

namespace orrery::e2e {
namespace {

/// Runs `orreryd --check` in a folder that has a home folder and a config file.
class CheckFixture {
 public:
  CheckFixture() { std::filesystem::create_directory(home); }

  /// Returns all that it prints.
  [[nodiscard]] std::string check(const std::string& toml, const Arguments& flags = {},
                                  const Arguments& environment = {}) const {
    folder.write("world.toml", toml);
    const ProcessResult result =
        run(Arguments{"env", "-C", folder.path(""), "HOME=" + home} + environment +
            Arguments{ORRERYD, "--check", "--config", "world.toml"} + flags);
    return result.output + result.errors;
  }

  Folder folder;
  const std::string home = folder.path("home");
};

}  // namespace

TEST_CASE_METHOD(CheckFixture, "a tilde is the home folder, wherever a path is given") {
  const auto in_home = Contains("data_dir " + home + "/world\n");
  CHECK_THAT(check("data_dir = '~/world'"), in_home);
  CHECK_THAT(check("", {"--data-dir=~/world"}), in_home);
  CHECK_THAT(check("", {}, {"ORRERY_DATA_DIR=~/world"}), in_home);
  folder.write("home/own.toml", "data_dir = 'world'");
  CHECK_THAT(check("", {"--config=~/own.toml"}), in_home);

  std::filesystem::copy(test_plugin("ledger1"), home + "/game.so");
  const auto loaded = Contains("plugin " + home + "/game.so\n");
  CHECK_THAT(check("plugins = ['~/game.so']"), loaded);
  CHECK_THAT(check("", {"--plugin=~/game.so"}), loaded);
  CHECK_THAT(check("", {}, {"ORRERY_PLUGINS=~/game.so"}), loaded);
  CHECK_THAT(check("tokens_file = '~/tokens'"), Contains(home + "/tokens"));
  CHECK_THAT(check("tls_cert = '~/tls.pem'\ntls_key = '~/tls.pem'"), Contains(home + "/tls.pem"));

  CHECK_THAT(check("data_dir = './~/world'"), Contains("/./~/world\n"));
  CHECK_THAT(check("data_dir = '~no such user/world'"), Contains("home folder"));
}

TEST_CASE_METHOD(CheckFixture,
                 "false turns a path or a port off, and no other value names a folder") {
  CHECK_THAT(check("data_dir = false\ntokens_file = false\nmetrics_listen = false"),
             Contains("data_dir off\n"));
  CHECK_THAT(check("data_dir = 'a'", {}, {"ORRERY_DATA_DIR=False"}), Contains("data_dir off\n"));
  CHECK_THAT(check("data_dir = true"), Contains("world.toml:1") && Contains("is not a path"));
  CHECK_THAT(check("data_dir = 0"), Contains("world.toml:1") && Contains("must be a path"));
  CHECK_THAT(check("tls_key = 1.5"), Contains("must be a path"));
  CHECK_THAT(check("data_dir = '2027'"), Contains("data_dir /") && Contains("/2027\n"));
}

}  // namespace orrery::e2e
