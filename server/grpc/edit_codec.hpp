// Decodes the values of a request, which may give only parts of a field, into edits.
#pragma once

#include <google/protobuf/struct.pb.h>

#include <algorithm>
#include <map>
#include <vector>

#include "grpc/decode_context.hpp"
#include "state/value_edit.hpp"

namespace orrery::server {

/// Returns the entries of a protobuf map by key, so that a request always meets the same error.
template <class Map>
std::vector<const typename Map::value_type*> sorted_entries(const Map& map) {
  std::vector<const typename Map::value_type*> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) entries.push_back(&entry);
  std::ranges::sort(entries, {},
                    [](const auto* entry) -> std::string_view { return entry->first; });
  return entries;
}

/// Decodes what a request gives for one field, or for parts of it.
class EditReader {
 public:
  /// A value within the field, and its edit.
  struct Part {
    ValueEdit& edit;
    const Shape& shape;
    std::string name;
    /// Whether it is an element of a list or an entry of a map.
    bool removable = false;
  };

  /// Enums are checked if `written`, the field, is given. `complete` is as for ValueEditor.
  EditReader(const DecodeContext& context, const Field* written, std::string_view complete = {})
      : context_(context), written_(written), complete_(complete) {}

  /// Finds a field or a part of it within `edit`, the edit of the whole field. `is_null` says
  /// that the request gives it nothing but null.
  [[nodiscard]] Part find(const FieldRef& field, ValueEdit& edit, bool is_null) const;
  void read(const google::protobuf::Value& value, const Part& part) const;
  /// Gives the part its action. Throws if the request has given it, or a part of it, already.
  static void set(const Part& part, decltype(ValueEdit::action) action);

  /// Decodes a new value. A plain scalar is returned as itself, and any other as a Packed.
  [[nodiscard]] Scalar read_new(const google::protobuf::Value& value, const Shape& shape,
                                const std::string& name) const;
  void check_enum(const Shape& shape, const Scalar& value, std::string_view name) const;

 private:
  [[nodiscard]] Part follow(const Part& from, std::string_view path, bool removes) const;
  [[nodiscard]] Part child(const Part& parent, Scalar step, std::string_view text) const;
  [[nodiscard]] Scalar read_key(const Shape& map, std::string_view text, const std::string& owner,
                                bool removes) const;
  void read_object(const google::protobuf::Struct& object, const Part& part) const;
  void read_list(const google::protobuf::ListValue& list, const Part& part) const;
  [[nodiscard]] Packed whole_list(const google::protobuf::ListValue& list, const Shape& shape,
                                  const std::string& name) const;
  [[nodiscard]] Packed whole_map(const google::protobuf::Struct& object, const Shape& shape,
                                 const std::string& name) const;

  const DecodeContext& context_;
  const Field* written_;
  std::string_view complete_;
};

/// The fields that a Struct gives, by their index in the type. Nesting may be spelled with objects
/// and lists, or with dots in a key. The edit of a plain scalar is a Scalar.
std::map<std::size_t, ValueEdit> decode_struct(const google::protobuf::Struct& object,
                                               const Type& type, const DecodeContext& context,
                                               std::string_view complete = {});

}  // namespace orrery::server
