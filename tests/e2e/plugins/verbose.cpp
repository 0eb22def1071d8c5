// Makes text of any length, in a component, an event, a reply, a reason and an exception.

#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>

namespace verbose {

using namespace orrery;

struct Speech {
  int bytes = 0;
  std::string text;
};
ORRERY_SPARSE_COMPONENT(Speech, bytes, text);

struct Spoken {
  int bytes = 0;
  std::string text;
};
ORRERY_EVENT(Spoken, bytes, text);

struct Transcript {
  std::string text;
};
ORRERY_STRUCT(Transcript, text);

/// Garbled text is not UTF-8, so each of its bytes takes three on the wire.
struct Speak {
  using Reply = Transcript;
  int bytes = 0;
  bool garbled = false;
};
ORRERY_INPUT(Speak, bytes, garbled);

struct Rant {
  int bytes = 0;
};
ORRERY_INPUT(Rant, bytes);

void build(App& app) {
  app.system("speak").run([](Events<Speak> requests, Commands& commands, Emitter<Spoken> spoken) {
    for (const auto& request : requests) {
      const std::string text(request->bytes, request->garbled ? '\xFF' : 'x');
      commands.spawn(Speech{request->bytes, text});
      spoken.emit({request->bytes, text});
      request.reply({text});
    }
  });
  app.system("rant").run([](Events<Rant> rants) {
    for (const auto& rant : rants) throw std::runtime_error(std::string(rant->bytes, 'x'));
  });
}

}  // namespace verbose

ORRERY_PLUGIN("verbose", verbose::build);
