#include "grpc/emit_codec.hpp"

#include <orrery/host/suggestion.hpp>

#include "base/call.hpp"
#include "grpc/input_codec.hpp"
#include "state/rows.hpp"

namespace orrery::server {
namespace {

/// What an input takes besides its value, from its place in a queue to its verdict.
constexpr std::size_t receipt_bytes = 256;
/// Rows that only a batch's `count` gives take no bytes to send, yet each costs the tick thread.
constexpr std::uint64_t max_bare_rows = 1024;
constexpr std::size_t max_errors_with_suggestions = 16;

class EmitDecoder {
 public:
  EmitDecoder(const v1::EmitRequest& request, const DecodeContext& context)
      : request_(request),
        context_(context),
        recorded_(context.recorded_invalid),
        emit_{.queue_bytes = call_bytes, .skip_verdicts = request.skip_verdicts()} {}

  EmitWrite decode() && {
    reserve();
    for (const v1::Input& input : request_.inputs()) {
      const auto error =
          isolate(1, [&] { queue(decode_input(input, context_), Entity(input.sender())); });
      if (error) throw StatusError(*error);
    }
    for (const v1::InputBatch& batch : request_.batches()) decode_batch(batch);
    return std::move(emit_);
  }

 private:
  /// A batch's `count` takes a few bytes to send, so the limits come before any allocation.
  void reserve() {
    require_at_most(request_.batches_size(), max_emit_batches, "the number of batches");
    std::uint64_t inputs = request_.inputs_size();
    std::uint64_t bare_rows = 0;
    for (const v1::InputBatch& batch : request_.batches()) {
      const std::size_t rows = batch_rows(batch);
      inputs += rows;
      bare_rows += rows - std::min(rows, longest_list(batch));
    }
    if (!context_.format_1) require_at_most(inputs, max_emit_inputs, "the number of inputs");
    require_at_most(bare_rows, max_bare_rows, "the number of rows with no sender and no value");
    emit_.queue_bytes += inputs * receipt_bytes;
    require_room();
    emit_.inputs.reserve(inputs);
  }

  void require_room() const {
    require_at_most(emit_.queue_bytes, context_.limits.input_bytes,
                    "the memory in bytes that these inputs need", "limits.input_bytes");
  }

  void queue(Value value, Entity sender) {
    if (context_.under_agones && value.type().name() == "Allocated") {
      throw StatusError(Code::permission_denied, "only Agones sends Allocated to this daemon");
    }
    emit_.queue_bytes += memory_bytes(value);
    emit_.inputs.push_back({std::move(value), sender});
    ++next_;
  }

  void decode_batch(const v1::InputBatch& batch) {
    const std::size_t index = emit_.layout.batches.size();
    const auto rows = static_cast<int>(batch_rows(batch));
    emit_.layout.batches.push_back(rows);
    std::optional<InputBatchReader> reader;
    if (const auto error = isolate(rows, [&] { reader.emplace(batch, context_); })) {
      throw StatusError(error->code, fmt::format("batch {}: {}", index, error->message));
    }
    if (!reader) return;
    const std::uint64_t bytes_before = emit_.queue_bytes;
    for (int row = 0; row < rows; ++row) {
      const Entity sender(batch.senders().empty() ? 0 : batch.senders(row));
      if (const auto error = isolate(1, [&] { queue(reader->read(row), sender); })) {
        throw StatusError(error->code,
                          fmt::format("batch {}, row {}: {}", index, row, error->message));
      }
    }
    // Rows take far more memory than their columns did, and the inbox's budget must know.
    context_.values.take(rows * sizeof(Input) + emit_.queue_bytes - bytes_before, "a batch");
  }

  /// Calls `step`, which decodes the next `count` inputs or what they share. If that fails, they
  /// are invalid, or else the error is returned to fail the call. A limit on the whole call throws.
  template <class Step>
  std::optional<Status> isolate(std::uint32_t count, const Step& step) {
    if (!recorded_.empty() && recorded_.front().first == next_ &&
        recorded_.front().count == count) {
      mark_invalid(count, recorded_.front().reason);
      recorded_ = recorded_.subspan(1);
      return std::nullopt;
    }
    try {
      step();
    } catch (const std::runtime_error&) {
      Status error = current_status();
      if (!request_.isolate_invalid() || error.code == Code::internal) return error;
      mark_invalid(count, std::move(error.message));
    }
    require_room();
    return std::nullopt;
  }

  void mark_invalid(std::uint32_t count, std::string reason) {
    if (count == 0) return;
    context_.isolated_error = true;
    // This also throws again if the input's fault was to use up the whole request's budget.
    context_.values.take(reason.size(), "an invalid input");
    emit_.queue_bytes += reason.size();
    emit_.layout.invalid.push_back({next_, count, std::move(reason)});
    next_ += count;
    if (emit_.layout.invalid.size() == max_errors_with_suggestions) without_suggestions_.emplace();
  }

  const v1::EmitRequest& request_;
  const DecodeContext& context_;
  /// The recorded runs of invalid inputs that have yet to come.
  std::span<const InvalidInputs> recorded_;
  EmitWrite emit_;
  /// The index of the next input, in order of arrival.
  std::uint32_t next_ = 0;
  std::optional<host::WithoutSuggestions> without_suggestions_;
};

}  // namespace

EmitWrite decode_action(const v1::EmitRequest& request, const DecodeContext& context) {
  return EmitDecoder(request, context).decode();
}

}  // namespace orrery::server
