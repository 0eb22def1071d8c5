#include "state/change_recorder.hpp"

#include <orrery/world.hpp>

#include "../catch.hpp"

namespace orrery::server {
namespace {

struct MinuteRecorder {
  World world;
  const Type& heat = world.define({"Heat", Kind::component, {{"degrees", 1.0F}}});
  Stamp stamp{.revision = 1};
  Time now;
  ChangeRecorder recorder{world, stamp, std::chrono::seconds(60), [this] { return now; }};
  const ObserveFilter plain{.topics = {{Trigger::On::added, &heat}}};
  const ObserveFilter with_values{.topics = plain.topics, .values = true};

  /// Lets time pass, adds a Heat, and returns what was recorded of that.
  std::vector<ChangeRun> add_after(int seconds) {
    now += std::chrono::seconds(seconds);
    recorder.expire();
    const Patch patch(heat);
    world.spawn_many(1, {&patch, 1});
    ++stamp.revision;
    return recorder.take().changes;
  }
};

TEST_CASE_METHOD(MinuteRecorder, "a topic is recorded only while it is wanted, and a minute more") {
  CHECK(add_after(0).empty());
  recorder.add(plain);
  CHECK(add_after(3600).size() == 1);
  recorder.remove(plain);
  CHECK(add_after(60).size() == 1);
  CHECK_NOTHROW(recorder.require_recorded(plain, 2));
  CHECK_THROWS_WITH(recorder.require_recorded(plain, 1), Contains("on_add Heat"));
  CHECK(add_after(1).empty());

  recorder.add(plain);
  CHECK_THROWS_WITH(recorder.require_recorded(plain, 4), Contains("since revision 4"));
  CHECK_NOTHROW(recorder.require_recorded(plain, 5));
}

TEST_CASE_METHOD(MinuteRecorder, "values are recorded, and can be resumed, apart from their rows") {
  recorder.add(plain);
  CHECK(add_after(0).at(0).rows.columns.empty());
  recorder.add(with_values);
  recorder.remove(with_values);
  CHECK(add_after(60).at(0).rows.columns.size() == 1);
  CHECK_NOTHROW(recorder.require_recorded(with_values, 2));
  CHECK_THROWS_WITH(recorder.require_recorded(with_values, 1), Contains("with values"));
  CHECK(add_after(1).at(0).rows.columns.empty());
  CHECK_THROWS(recorder.require_recorded(with_values, 2));
}

}  // namespace
}  // namespace orrery::server
