#pragma once

#include <google/protobuf/message.h>

#include "client/member_search.hpp"

namespace orrery::client {

/// What sending a call does, and so where it may go and whether it may go twice.
enum class Effect {
  read,
  write_with_id,
  /// A write that has `options`, and no request id in them.
  write_without_id,
  /// A call for the leader that takes no request id, such as Step.
  control,
};

/// Makes one unary call. In a cluster, it tries until a member serves it or the deadline passes.
class UnaryCall {
 public:
  struct Options {
    Effect effect;
    Deadline deadline;
    bool adds_request_id;
  };

  /// `path` is as in "/orrery.v1.WorldService/Spawn".
  UnaryCall(Members& members, std::string path, const google::protobuf::Message& request,
            const Options& options)
      : members_(members), path_(std::move(path)), request_(&request), options_(options) {}

  [[nodiscard]] grpc::Status run(google::protobuf::Message& response);

 private:
  struct Outcome {
    grpc::Status status;
    /// The trailer of a member that does not lead.
    std::optional<std::string> leader;
  };

  [[nodiscard]] bool is_repeatable() const;
  [[nodiscard]] ConnectionPtr first_member(const Members::Route& route) const;
  [[nodiscard]] Outcome attempt(const ConnectionPtr& member, google::protobuf::Message& response);
  /// Tells `members_` of the outcome, and returns whether to try again.
  [[nodiscard]] bool settle(const ConnectionPtr& member, Outcome& outcome);
  void add_request_id();

  Members& members_;
  const std::string path_;
  const google::protobuf::Message* request_;
  std::unique_ptr<google::protobuf::Message> request_with_id_;
  Options options_;
  Need need_ = Need::leader;
  bool in_cluster_ = false;
  bool may_have_applied_ = false;
  Deadline::duration silence_limit_ = silence_limit;
};

}  // namespace orrery::client
