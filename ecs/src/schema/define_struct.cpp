#include "orrery/detail/type_key.hpp"
#include "schema/errors.hpp"
#include "schema/fields.hpp"
#include "schema/native_codec.hpp"

namespace orrery::detail {
namespace {

/// Returns the full name of the struct in `signature`, in one spelling for every compiler. That of
/// a struct in an unnamed namespace ends with its file.
///
/// g++ ends a signature with "[with T = {anonymous}::Timer]", and Clang with
/// "[T = (anonymous namespace)::Timer]".
std::string struct_name_in(std::string_view signature, std::string_view file) {
  constexpr std::string_view before = "T = ";
  constexpr std::string_view gcc_unnamed = "{anonymous}";
  constexpr std::string_view unnamed = "(anonymous namespace)";
  signature.remove_prefix(signature.find(before) + before.size());
  std::string name(signature.substr(0, signature.rfind(']')));
  for (std::size_t at = name.find(gcc_unnamed); at != std::string::npos;
       at = name.find(gcc_unnamed)) {
    name.replace(at, gcc_unnamed.size(), unnamed);
  }
  if (name.find(unnamed) != std::string::npos) name.append(" in ").append(file);
  return name;
}

StructLayout describe_native(const NativeType& native, std::vector<Field>& fields) {
  const NativeCodec codec(native);
  fields = without_structs(codec.shape().members());
  StructLayout layout{native.size, native.alignment};
  for (const Field& field : flattened(fields)) {
    const NativeCodec::Part part = codec.find(field.name);
    layout.offsets.push_back(static_cast<std::uint32_t>(part.offset));
    layout.codecs.push_back(field.type() == FieldType::compound ? part.codec : nullptr);
  }
  return layout;
}

}  // namespace

TypeDefinition define_struct(const StructDescriptor& descriptor) {
  TypeDefinition result;
  Schema& schema = result.schema;
  schema.name = descriptor.name;
  schema.cascade = descriptor.role == Role::cascading_relation;
  schema.kind = schema.cascade ? Kind::relation : static_cast<Kind>(descriptor.role);
  result.struct_name = descriptor.same_as != nullptr
                           ? descriptor.same_as
                           : struct_name_in(descriptor.signature, descriptor.file);
  try {
    result.struct_layout = describe_native(*descriptor.native, schema.fields);
    if (descriptor.reply != nullptr) {
      result.reply_struct_layout = describe_native(*descriptor.reply, schema.reply_fields);
    }
  } catch (const Error& error) {
    throw Error(error.code(), schema.name + " cannot be stored: " + error.what());
  }
  result.struct_layout.whole = descriptor.whole;
  return result;
}

}  // namespace orrery::detail
