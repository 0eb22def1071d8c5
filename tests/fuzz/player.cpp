// An input's first byte chooses what the rest is: a client's messages before or after Welcome, or a
// token's text or claims. The inputs that a connection lets through go on into a world and a tick.
#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <openssl/hmac.h>

#include <iostream>

#include "base/text.hpp"
#include "lobby.hpp"
#include "players/player_connection.hpp"
#include "port/access/jwt.hpp"
#include "seed.hpp"
#include "state/packed_value.hpp"

namespace orrery::server {
namespace {

enum class Part : std::uint8_t { before_welcome, after_welcome, token, claims, count };

constexpr const char* separator = "\xFE\xFD";
constexpr std::string_view jwt_secret = "a secret that is 32 bytes or longer";
constexpr StreamId stream = 7;

void require(bool holds, std::string_view what) {
  if (holds) return;
  std::cerr << what << '\n';
  std::abort();
}

class FakeSocket final : public PlayerSocket {
 public:
  void post(std::function<void()> task) override { task(); }
  void send(std::string /*message*/) override {}
  [[nodiscard]] bool is_sending() const override { return false; }
  void close(CloseCode code, std::string_view reason) override {
    require(code != CloseCode::internal && !reason.empty() && one_line(reason) == reason, reason);
  }
  void mark_authenticated() override {}
  [[nodiscard]] const std::string& address() const override { return address_; }

 private:
  std::string address_;
};

PlayerReport run_tick(StateMachine& state, PlayerBatch batch) {
  std::ignore = state.apply(PlayersCommand{std::make_shared<const PlayerBatch>(std::move(batch))});
  return state.apply(TickCommand{}).players;
}

void try_in_a_world(const PlayerBatch& inputs) {
  const auto state = start_lobby();
  for (const PlayerBatch::Entry& entry : inputs.entries) {
    const auto& input = std::get<PlayerBatch::Input>(entry);
    const Value value = unpack_value(state->world().type(input.type), input.value);
    require(pack_value(value) == input.value, "the game got another value than was sent");
  }
  run_tick(*state, {{PlayerBatch::Join{.identity = {"ada"}, .new_stream = stream}}});
  run_tick(*state, inputs);
  require(state->players().find("ada")->sequence == inputs.entries.size(), "an input was lost");
}

void try_messages(const std::string& messages, bool welcomed) {
  static const auto state = start_lobby();
  static const auto schema =
      std::make_shared<const PlayerSchema>(host::player_rules(state->game().app));
  static const Settings settings;
  static Metrics metrics;
  Mailbox mailbox;
  const auto socket = std::make_shared<FakeSocket>();
  const auto connection = std::make_shared<PlayerConnection>(
      socket, [](const Credential&) { return Identity{"ada"}; }, mailbox, settings, metrics);
  if (welcomed) connection->post_welcome({schema, stream}, {.settled = 2});
  for (const absl::string_view message : absl::StrSplit(messages, separator)) {
    connection->on_message({message.data(), message.size()});
  }
  PlayerBatch inputs;
  for (Mailbox::Mail& mail : mailbox.take()) {
    auto* const input = std::get_if<Mailbox::Input>(&mail.content);
    if (input != nullptr) inputs.entries.emplace_back(std::move(input->input));
  }
  require(welcomed || inputs.entries.empty(), "an input got in before Welcome");
  if (!inputs.entries.empty()) try_in_a_world(inputs);
}

std::string signed_token(const std::string& claims) {
  const std::string text =
      absl::WebSafeBase64Escape(R"({"alg":"HS256"})") + '.' + absl::WebSafeBase64Escape(claims);
  std::string signature(32, '\0');
  HMAC(EVP_sha256(), jwt_secret.data(), jwt_secret.size(),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(signature.data()), nullptr);
  return text + '.' + absl::WebSafeBase64Escape(signature);
}

void try_token(const std::string& token) try {
  const Identity identity = verify_jwt(token, {.secret = std::string(jwt_secret)}, "us", "game");
  require(!identity.account.empty() && is_utf8(identity.account), "an account is not text");
  for (const auto& [name, claim] : identity.claims) {
    require(is_utf8(name) && is_utf8(claim), "a claim is not text");
  }
} catch (const CloseError& error) {
  require(error.code() != CloseCode::internal, error.what());
}

std::string record_of(char kind, const std::string& body) {
  return std::string{kind, static_cast<char>(body.size())} + body;
}

void write_player_seeds() {
  const auto seed = [](const char* name, Part part, const std::string& bytes) {
    write_seed(name, static_cast<char>(part) + bytes);
  };
  const Bytes parcel = sample_parcel(*start_lobby());
  const std::string packed(reinterpret_cast<const char*>(parcel.data()), parcel.size());
  const std::string claims =
      R"({"sub":"ada","iss":"us","aud":["game"],"exp":1e12,"nbf":0,"team":{"id":[1]}})";
  seed("hello", Part::before_welcome, record_of(1, std::string("\0\2hi12345678\5", 13)));
  seed("inputs", Part::after_welcome,
       record_of(4, "\1") + record_of(2, std::string("\1\0\1\5", 4)) + separator +
           record_of(3, "12345678\2\3\1" + packed));
  seed("token", Part::token, signed_token(claims));
  seed("claims", Part::claims, claims);
}

}  // namespace
}  // namespace orrery::server

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  orrery::server::write_player_seeds();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace orrery::server;
  if (size == 0) return 0;
  const auto part = static_cast<Part>(data[0] % static_cast<int>(Part::count));
  const std::string rest(reinterpret_cast<const char*>(data) + 1, size - 1);
  if (part < Part::token) {
    try_messages(rest, part == Part::after_welcome);
  } else {
    try_token(part == Part::token ? rest : signed_token(rest));
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
