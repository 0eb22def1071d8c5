#include "model/nested/subject.hpp"

#include <orrery/chunk.hpp>
#include <orrery/events.hpp>
#include <orrery/query.hpp>

#include "model/nested/native_types.hpp"

namespace orrery::test {
namespace {

struct Poke {};
ORRERY_SPARSE_COMPONENT(Poke);

class FailureLog final : public Diagnostics {
 public:
  explicit FailureLog(std::string& log) : log_(log) {}

  void on_failure(const Failure& failure) override {
    if (failure.message.starts_with(scripted_throw)) return;
    log_.append(failure.name).append(": ").append(failure.message).append("\n");
  }

 private:
  std::string& log_;
};

}  // namespace

Subject::Subject(const Options& given, std::span<const TreeType> random_types, const Script& script)
    : options(given),
      app({.workers = given.workers, .world = {.chunk_bytes = 16 << 10, .reclaimed_per_tick = 5}}),
      world(app.world()) {
  app.set_diagnostics(std::make_shared<FailureLog>(failures));
  std::vector<const TypeAccess*> in_order;
  const auto add = [&](std::unique_ptr<TypeAccess> access) {
    in_order.push_back(access.get());
    access_[&in_order.back()->model] = std::move(access);
  };
  for (const NativeType& type : native_types()) {
    // Systems can relate and emit only native types, so those have no twins.
    const bool twin =
        options.twins && (type.model.is_component() || type.model.kind == Kind::resource);
    add(twin ? std::make_unique<TypeAccess>(type.model, world.define(type.model.schema()),
                                            type.undoes)
             : type.make_access(type, world));
  }
  for (const TreeType& type : random_types) {
    add(std::make_unique<TypeAccess>(type, world.define(type.schema()), false));
  }

  add_order_reader(script);
  add_commands(script);
  for (const TypeAccess* access : in_order) {
    add_editors(*access, script);
    if (options.watched) watch(*access);
  }
  world.on_add<Poke>("poked", [this](World&, const Change<Poke>&) { observed_change_(); });
  world.on_add<Born>("born", [this](World&, const Change<Born>& born) {
    births[born.value.stand_in] = born.entity;
  });
}

void Subject::in_loop(const std::function<void()>& change) {
  world.query().with<Anchor>().each([&](Entity) { change(); });
}

void Subject::in_observer(const std::function<void()>& change) {
  observed_change_ = change;
  const Entity anchor = world.select({{{&world.type<Anchor>()}}}).at(0);
  world.set(anchor, Poke{});
  world.remove<Poke>(anchor);
}

void Subject::add_editors(const TypeAccess& access, const Script& script) {
  const TreeType& type = access.model;
  const std::string name = "edit_" + type.name;
  if (type.kind == Kind::resource) {
    access.edit_rows(app.system(name, Phase::fixed_update).with<Anchor>(), script);
  }
  if (type.is_component()) access.edit_rows(app.system(name, Phase::fixed_update), script);
  if (type.kind == Kind::component) {
    access.edit_chunks(app.system(name + "_chunks", Phase::fixed_update).after(name), script);
  }
}

void Subject::add_order_reader(const Script& script) {
  app.system("answer", Phase::pre_update).run([&script](Events<Order> orders, Commands commands) {
    std::size_t left = orders.size();
    for (const auto& order : orders) {
      if (--left != 0 || !script.reply) continue;
      order.reply(value_of<Offer>(script.reply->finish(shape_of<Offer>(), commands)));
    }
  });
}

void Subject::add_commands(const Script& script) {
  app.system("command").run([this, &script](Commands commands, Emitter<Order> orders) {
    using enum Script::Command::Op;
    Births placeholders;
    for (const Script::Command& command : script.commands) {
      const Place place = placeholders.resolve(command.place);
      const TypeAccess& access = (*this)[place.type];
      const Tree value = placeholders.resolve(place.type->shape, command.value);
      if (place.type->is_event()) {
        orders.emit(value_of<Order>(value));
      } else if (command.op == spawn) {
        placeholders[place.entity.id()] = access.spawn(commands, {place.entity.id()}, value);
      } else if (command.op == despawn) {
        commands.despawn(place.entity);
      } else {
        command.op == set ? access.set(commands, place, value) : access.remove(commands, place);
      }
    }
  });
}

void Subject::watch(const TypeAccess& access) {
  const auto log = [this, &access](const Notification& rows) {
    std::vector<Column> columns;
    columns.reserve(access.fields.size());
    for (std::size_t i = 0; i < access.fields.size(); ++i) columns.push_back(rows.column(i));
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      const Place place{&access.model, rows.entities.empty() ? Entity{} : rows.entities[row],
                        rows.targets.empty() ? Entity{} : rows.targets[row]};
      const Tree value = access.assemble([&](std::size_t field) { return columns[field].at(row); });
      notices.insert(place.notice(rows.on == Trigger::On::removed, value));
    }
  };
  const TreeType& type = access.model;
  if (type.is_event()) world.observe("log", {Trigger::On::event, &access.real}, log);
  if (type.kind > Kind::relation) return;
  world.observe("log", {Trigger::On::added, &access.real}, log);
  world.observe("log", {Trigger::On::removed, &access.real}, log);
  if (!type.is_component()) return;
  app.system("watch_" + type.name, Phase::late_update)
      .changed(type.name)
      .each_chunk([this, &type](Rows rows) {
        const std::scoped_lock lock(changed_mutex_);
        for (const Entity entity : rows.entities()) changed.insert({&type, entity});
      });
}

}  // namespace orrery::test
