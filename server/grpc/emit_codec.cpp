#include "grpc/emit_codec.hpp"

#include "base/call.hpp"
#include "grpc/edit_codec.hpp"
#include "state/rows.hpp"

namespace orrery::server {
namespace {

Value decode_input(const v1::Input& input, const DecodeContext& context) {
  const Type& type = context.catalog.type(input.type(), input_kinds);
  constexpr std::string_view complete = "an input";
  auto given = decode_struct(input.value(), type, context, complete);
  Value value(type);
  for (std::size_t index = 0; index < type.fields().size(); ++index) {
    const FieldRef field{&type, index};
    if (!given.contains(index)) {
      if (field.shape().kind() != Shape::Kind::optional) {
        refuse("{} is missing; {} gives every field", field.full_name(), complete);
      }
      given[index].action = ValueEdit::Null{};
    }
    const ValueEdit& edit = given.at(index);
    value.set(index, field.shape().kind() == Shape::Kind::scalar
                         ? std::get<Scalar>(edit.action)
                         : ValueEditor{context.values, complete}.make(edit, field.shape(),
                                                                      field.full_name()));
  }
  return value;
}

}  // namespace

EmitWrite decode_action(const v1::EmitRequest& request, const DecodeContext& context) {
  constexpr std::size_t receipt_bytes = 256;
  EmitWrite emit{.queue_bytes = call_bytes, .skip_verdicts = request.skip_verdicts()};
  for (const v1::Input& input : request.inputs()) {
    emit.queue_bytes +=
        receipt_bytes + memory_bytes(emit.inputs.emplace_back(decode_input(input, context)));
    require_at_most(emit.queue_bytes, context.limits.input_bytes,
                    "the memory in bytes that these inputs need", "limits.input_bytes");
  }
  return emit;
}

}  // namespace orrery::server
