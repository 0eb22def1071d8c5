#include "cli/relation_update.hpp"

#include <absl/strings/match.h>

#include <algorithm>
#include <vector>

#include "cli/commands/write_options.hpp"
#include "cli/syntax/part.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

/// A relation of an update, whose old value would show in the result.
struct PartialRelation {
  v1::Relation relation;
  /// Whether it goes in `amend`, and not in `relate`.
  bool amends = true;
  /// The entities that must be given the relation before it can be amended.
  std::vector<std::uint64_t> lacking;
};

/// Returns whether the update leaves nothing of the relation's old value.
bool replaces_relation(const v1::UpdateRequest& request, const v1::Relation& relation,
                       const v1::Schema& type) {
  const auto removes = [&](const v1::RelationPattern& pattern) {
    return pattern.type() == relation.type() &&
           (pattern.any_target() || pattern.target() == relation.target());
  };
  const auto is_given = [&](const v1::Field& field) {
    return !is_compound(field) && relation.value().fields().contains(field.name());
  };
  return std::ranges::any_of(request.unrelate(), removes) ||
         std::ranges::all_of(type.fields(), is_given);
}

std::vector<std::uint64_t> entities_lacking(const Invocation& invocation,
                                            const v1::UpdateRequest& request,
                                            const v1::Relation& relation) {
  v1::QueryRequest query;
  *query.mutable_selector()->mutable_entities()->mutable_ids() = request.entities();
  v1::RelationPattern& pattern = *query.mutable_selector()->add_not_related();
  pattern.set_type(relation.type());
  pattern.set_target(relation.target());
  std::vector<std::uint64_t> ids;
  const auto stream = invocation.open_stream(query);
  for (v1::QueryResponse response; stream->read(response);) {
    for (const v1::Table& batch : response.tables()) {
      ids.insert(ids.end(), batch.entities().begin(), batch.entities().end());
    }
  }
  return ids;
}

/// Moves out of `relate` the relations for which it matters whether they exist.
std::vector<PartialRelation> take_partial_relations(const Invocation& invocation,
                                                    const Catalog& catalog,
                                                    v1::UpdateRequest& request) {
  std::vector<PartialRelation> partial;
  google::protobuf::RepeatedPtrField<v1::Relation> given;
  given.Swap(request.mutable_relate());
  for (const v1::Relation& relation : given) {
    const auto is_about_it = [&](const v1::Comparison& comparison) {
      return comparison.field().starts_with(relation.type() + '.');
    };
    if (std::ranges::any_of(request.expect(), is_about_it)) {
      // An expectation is about a relation that exists, so none is made for it.
      *request.add_amend() = relation;
    } else if (replaces_relation(request, relation, catalog.type(relation.type()))) {
      *request.add_relate() = relation;
    } else if (auto lacking = entities_lacking(invocation, request, relation);
               std::ssize(lacking) == request.entities_size()) {
      partial.push_back({relation, false, {}});
    } else {
      partial.push_back({relation, true, std::move(lacking)});
    }
  }
  return partial;
}

/// A retry finds the relations that its first attempt made, so it may differ from that attempt in
/// which of them it amends. While its id is taken, only the same request is answered and none is
/// applied, so it is safe to try each choice.
v1::UpdateResponse send_or_repeat(const Invocation& invocation, const v1::UpdateRequest& rest,
                                  const std::vector<PartialRelation>& partial) {
  constexpr std::size_t most_varied = 10;
  const std::size_t varied = std::min(partial.size(), most_varied);
  for (std::size_t flipped = 0;; ++flipped) {
    v1::UpdateRequest request = rest;
    for (std::size_t i = 0; i < partial.size(); ++i) {
      const bool flips = i < varied && ((flipped >> i) & 1U) != 0;
      *(partial[i].amends != flips ? request.add_amend() : request.add_relate()) =
          partial[i].relation;
    }
    try {
      return send_write(invocation, request);
    } catch (const client::CallError& error) {
      const bool id_is_taken = error.code() == grpc::INVALID_ARGUMENT &&
                               absl::EndsWith(error.what(), "was used for a different request");
      if (!id_is_taken || flipped + 1 == std::size_t{1} << varied) throw;
    }
  }
}

void add_where_lacking(const Invocation& invocation, const PartialRelation& partial) {
  v1::UpdateRequest request;
  request.mutable_entities()->Assign(partial.lacking.begin(), partial.lacking.end());
  *request.add_relate() = partial.relation;
  request.mutable_relate(0)->clear_value();
  // The request id belongs to the write that follows.
  *request.mutable_options() = write_options(invocation);
  request.mutable_options()->clear_request_id();
  static_cast<void>(invocation.daemon().call(request));
  print_note(fmt::format("first added {}:{} to {}", partial.relation.type(),
                         partial.relation.target(),
                         format_count(partial.lacking.size(), "entity", "entities")));
}

}  // namespace

v1::UpdateResponse send_amending(const Invocation& invocation, const Catalog& catalog,
                                 v1::UpdateRequest request) {
  const std::vector<PartialRelation> partial = take_partial_relations(invocation, catalog, request);
  const auto is_lacked = [](const PartialRelation& one) { return !one.lacking.empty(); };
  // The update is tried first even if it cannot apply yet, so that a repeat, a wrong value, a dead
  // entity or a failed expectation adds no relation.
  try {
    return send_or_repeat(invocation, request, partial);
  } catch (const client::CallError& error) {
    const bool lacks_relation =
        error.code() == grpc::NOT_FOUND && absl::StrContains(error.what(), " has no ");
    if (!lacks_relation || std::ranges::none_of(partial, is_lacked)) throw;
    for (const v1::Relation& expected : request.amend()) {
      if (!entities_lacking(invocation, request, expected).empty()) throw;
    }
  }
  for (const PartialRelation& one : partial) {
    if (is_lacked(one)) add_where_lacking(invocation, one);
  }
  return send_or_repeat(invocation, request, partial);
}

}  // namespace orrery::cli
