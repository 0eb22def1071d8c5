#include "audited_traders.hpp"

#include <orrery/v1/world.pb.h>

#include <orrery/players.hpp>
#include <orrery/worlds.hpp>

namespace orrery::server {
namespace {

struct Post {
  std::string world;
  std::uint32_t mark = 0;
};
ORRERY_INPUT(Post, world, mark);

struct Close {
  bool closed = false;
};
ORRERY_INPUT(Close, closed);

struct Sabotage {
  std::string world;
  std::string trader;
};
ORRERY_INPUT(Sabotage, world, trader);

struct Echo {
  std::uint32_t mark = 0;
  std::string text;
};
ORRERY_STRUCT(Echo, mark, text);

namespace first {
struct Letter {
  using Reply = Echo;
  std::uint32_t mark = 0;
  std::string text{};
};
ORRERY_EVENT(Letter, mark, text);
}  // namespace first

namespace second {
struct Letter {
  using Reply = Echo;
  std::string text{};
  std::uint32_t mark = 0;
};
ORRERY_EVENT(Letter, text, mark);
}  // namespace second

/// Every other letter is of this type, since the order must hold across types.
struct Postcard {
  using Reply = Echo;
  std::uint32_t mark = 0;
};
ORRERY_EVENT(Postcard, mark);

struct Bomb {};
ORRERY_EVENT(Bomb);

struct Plague {};
ORRERY_EVENT(Plague);

const LoadedPlugin& real_traders() {
  static const LoadedPlugin plugin = load_plugin(TRADERS_PLUGIN, {});
  return plugin;
}

template <class Message>
void audit_messages(App& app) {
  Worlds(app).accept<Message>();
  app.on<Message>([](Transaction& tx, const Message& message, Audit& audit) {
    audit.with[std::string(tx.origin())].handled.push_back(message.mark);
    return Echo{message.mark, std::string(message.mark < long_reply_mark ? 0 : mebibyte, '.')};
  });
  app.on<Answer<Message>>([](Transaction&, const Answer<Message>& answer, Audit& audit) {
    Correspondence& letters = audit.with[answer.world];
    const bool echoed = answer.reply && answer.reply->mark == answer.message.mark;
    (echoed ? letters.accepted : letters.failed).push_back(answer.message.mark);
  });
}

template <class Message>
void make_poisonous(App& app) {
  app.on<Message>([](Transaction&, const Message&) { on_poison(); });
  app.on<Answer<Message>>([](Transaction&, const Answer<Message>& answer, Audit& audit) {
    if (answer.outcome == Verdict::Outcome::failed) ++audit.poison_failed;
  });
}

void add_poison(App& app) {
  Worlds(app).accept<Bomb>();
  Worlds(app).accept_hand_off<Plague>();
  make_poisonous<Bomb>(app);
  make_poisonous<Plague>(app);
  app.on<Sabotage>([](Transaction& tx, const Sabotage& input, Audit& audit) {
    ++audit.poison_sent;
    const Entity trader = tx.find<&traders::Name::text>(input.trader);
    trader ? tx.hand_off(trader, input.world, Plague{}) : tx.send(input.world, Bomb{});
  });
}

void add_players(App& app) {
  app.define<Diary>();
  Players(app).accept<Note>();
  app.on<Connect>([](Transaction& tx, const Connect& connect) {
    const Entity trader = tx.find<&traders::Name::text>(connect.account);
    if (!trader) tx.refuse("that trader is not here");
    if (!tx.has<Diary>(trader)) tx.set(trader, Diary{});
    return Admit{trader};
  });
  app.on<Note>([](Transaction& tx, const Note& note) {
    if (!tx.alive(tx.sender())) tx.refuse("the trader has left");
    tx.modify<Diary>(tx.sender(), [&](Diary& diary) { diary.marks.push_back(note.mark); });
    if (note.mark % 5 == 0) tx.refuse("that is not worth noting");
  });
}

template <class Letter>
void build_audited(App& app) {
  real_traders().entry.build(app);
  add_poison(app);
  add_players(app);
  audit_messages<Letter>(app);
  audit_messages<Postcard>(app);
  app.on<Post>([](Transaction& tx, const Post& post, Audit& audit) {
    audit.with[post.world].sent.push_back(post.mark);
    post.mark % 2 == 0 ? tx.send(post.world, Postcard{post.mark})
                       : tx.send(post.world, Letter{.mark = post.mark});
  });
  app.on<Close>([](Transaction&, const Close& close, traders::Ledger& ledger) {
    ledger.closed = close.closed;
  });
}

}  // namespace

LoadedPlugin audited_traders(int version) {
  Plugin entry = real_traders().entry;
  entry.build = version == 1 ? build_audited<first::Letter> : build_audited<second::Letter>;
  entry.version = version == 1 ? "1" : "2";
  return {.entry = entry,
          .bytes = std::make_shared<const std::string>(entry.version),
          .digest = digest_of(entry.version)};
}

std::shared_ptr<const Request> input_request(std::uint64_t id, const std::string& type,
                                             const InputFields& fields) {
  v1::EmitRequest request;
  v1::Input& input = *request.add_inputs();
  input.set_type(type);
  for (const auto& [name, given] : fields) {
    google::protobuf::Value& value = (*input.mutable_value()->mutable_fields())[name];
    if (const auto* text = std::get_if<std::string>(&given)) value.set_string_value(*text);
    if (const auto* number = std::get_if<std::uint32_t>(&given)) value.set_number_value(*number);
    if (const auto* flag = std::get_if<bool>(&given)) value.set_bool_value(*flag);
  }
  return std::make_shared<Request>(
      Request{Request::Method::emit, request.SerializeAsString(), std::to_string(id), {id, id}});
}

}  // namespace orrery::server
