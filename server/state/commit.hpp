#pragma once

#include <functional>
#include <orrery/diagnostics.hpp>
#include <orrery/host/checksum.hpp>

#include "state/change_set.hpp"
#include "state/peer.hpp"
#include "state/player_session.hpp"
#include "state/record.hpp"

namespace orrery::server {

/// The result of one command: what to store, what to answer and what to report.
struct Commit {
  /// The outcome of a write. An Emit has one in the commit of the tick that gives its last verdict.
  struct Completion {
    WriteId write;
    std::shared_ptr<const Outcome> outcome;
  };
  /// The exceptions that one system or observer threw, with the first one's message.
  struct Failures {
    Failure::Source source;
    std::string name;
    std::string message;
    std::uint64_t count = 0;
  };

  Record record;
  ChangeSet changes;
  std::vector<Completion> completions;
  std::vector<Failures> failures;
  /// A tick's timings, valid until the next command.
  const TickReport* report = nullptr;
  /// What a migration changed, one line for each note.
  std::vector<std::string> notes;
  /// The systems and observers that ran, by name, for comparing with a record's `writer_tags`.
  host::Checksum writes;
  PlayerReport players;
  MessageReport messages;
};

/// Hands a commit to the journal, the views and the clients.
using Publish = std::function<void(Commit)>;

}  // namespace orrery::server
