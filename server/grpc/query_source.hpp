#pragma once

#include "views/capture.hpp"
#include "views/stream_source.hpp"

namespace orrery::server {

/// Sends a query's result, a message at a time.
class QuerySource final : public StreamSource {
 public:
  QuerySource(const Stamp& stamp, QueryCopy copy) : stamp_(stamp), copy_(std::move(copy)) {}

  std::optional<std::string> next() override;
  [[nodiscard]] bool exhausted() const override { return exhausted_; }
  [[nodiscard]] bool holds_copy() const override { return !exhausted_; }

 private:
  Stamp stamp_;
  QueryCopy copy_;
  std::size_t table_ = 0;
  std::size_t row_ = 0;
  bool exhausted_ = false;
};

}  // namespace orrery::server
