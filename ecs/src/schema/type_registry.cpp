#include "schema/type_registry.hpp"

#include <algorithm>
#include <atomic>

#include "schema/errors.hpp"
#include "schema/fields.hpp"
#include "schema/layout.hpp"
#include "schema/validation.hpp"

namespace orrery::detail {
namespace {

std::string advice_on_namesakes(const std::string& name, const std::string& first,
                                const std::string& second, bool same_fields) {
  std::string advice = "; the structs " + first + " and " + second +
                       " both have that name, so give one another with ORRERY_NAMED";
  if (!same_fields) return advice;
  return advice + ", or, if they are one type, put ORRERY_SAME_AS(" + name + ", \"" + first +
         "\") after the second";
}

/// A chunk has room for at least 64 rows, and `get` returns a copy on the stack.
void require_fits_chunk(const std::string& name, const StructLayout& layout) {
  constexpr std::size_t max_bytes = std::size_t{2} << 20;
  if (layout.size <= max_bytes && layout.alignment <= column_alignment) return;
  throw limit_exceeded(name + " has " + std::to_string(layout.size) + " bytes, aligned to " +
                       std::to_string(layout.alignment) +
                       ", and a table component may have 2 MiB, aligned to 64; make it a sparse "
                       "component or a resource, or keep its array in a std::vector");
}

bool has_codecs(const StructLayout& layout) {
  return std::ranges::any_of(layout.codecs, [](const auto& codec) { return codec != nullptr; });
}

}  // namespace

const Type* TypeRegistry::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second.get();
}

const Type& TypeRegistry::type(std::string_view name) const {
  if (const Type* found = find(name)) return *found;
  throw invalid_argument("there is no type " + quote(name) + suggest(name, types_, &Type::name));
}

FieldRef TypeRegistry::field(std::string_view path) const {
  const std::size_t dot = path.find('.');
  const Type& owner = type(path.substr(0, dot));
  if (dot == std::string_view::npos) {
    throw invalid_argument(quote(path) + " names a type; add a dot and one of its fields");
  }
  return owner.field(path.substr(dot + 1));
}

const Bundle& TypeRegistry::bundle(std::string_view name) const {
  const auto found = bundle_indices_.find(name);
  if (found != bundle_indices_.end()) return bundles_[found->second];
  throw invalid_argument("there is no bundle " + quote(name) +
                         suggest(name, bundles_, &Bundle::name));
}

const Type& TypeRegistry::require_own(const Type* type) const {
  if (type == nullptr) throw invalid_argument("a type is missing");
  if (type->id() < types_.size() && types_[type->id()] == type) return *type;
  throw invalid_argument("this " + type->name() + " is a type of another world");
}

const Type* TypeRegistry::find_matching(const TypeDefinition& definition) const {
  const Type* const known = find(definition.schema.name);
  if (known == nullptr) return nullptr;
  std::string differs = schema_difference(known->schema(), definition.schema);
  if (differs.empty() && definition.struct_layout.size != 0) {
    const StructLayout reply =
        known->reply() ? known->reply()->layout().struct_layout() : StructLayout{};
    if (known->layout().struct_layout() != definition.struct_layout ||
        reply != definition.reply_struct_layout) {
      differs = "its fields lie elsewhere in memory than this struct's";
    }
  }
  const std::string& first = struct_names_[known->id()];
  const std::string& second = definition.struct_name;
  const bool namesakes = !first.empty() && !second.empty() && first != second;
  if (differs.empty() && !namesakes) return known;
  std::string message = known->name() + " is already defined";
  if (!known->plugin().empty()) message += " by the plugin " + known->plugin();
  if (!differs.empty()) message += ", and differently: " + differs;
  if (namesakes) message += advice_on_namesakes(known->name(), first, second, differs.empty());
  throw Error(Error::Code::already_exists, message);
}

void TypeRegistry::claim(const Type& type, const std::string& struct_name) {
  if (struct_names_[type.id()].empty()) struct_names_[type.id()] = struct_name;
}

const Type& TypeRegistry::add(TypeDefinition definition) {
  const Schema& schema = definition.schema;
  if (types_.size() >= options_.max_types) {
    throw limit_exceeded(schema.name + " would be one type more than the limit of " +
                         std::to_string(options_.max_types) + " (max_types)");
  }
  if (definition.struct_layout.size == 0) {
    const std::vector<Field> columns = flattened(schema.fields);
    definition.struct_layout = natural_struct_layout(columns, schema.kind);
    const Type* const model = layouts_from == nullptr ? nullptr : layouts_from->find(schema.name);
    if (model != nullptr && model->kind() == schema.kind &&
        std::ranges::none_of(columns, owns_memory, &Field::type)) {
      definition.struct_layout.whole = model->layout().is_whole();
    }
    if (!schema.reply_fields.empty()) {
      definition.reply_struct_layout =
          natural_struct_layout(flattened(schema.reply_fields), schema.kind);
    }
  }
  if (definition.struct_layout.whole) require_fits_chunk(schema.name, definition.struct_layout);
  if (has_codecs(definition.struct_layout) || has_codecs(definition.reply_struct_layout)) {
    definition.code = code;
  }
  const auto added =
      std::make_shared<const Type>(definition, static_cast<std::uint32_t>(types_.size()), plugin);
  struct_names_.resize(types_.size() + 1);
  struct_names_.back() = definition.struct_name;
  by_name_.emplace(added->name(), added);
  return *types_.emplace_back(added.get());
}

void TypeRegistry::add(Bundle bundle) {
  require_identifier(bundle.name, "a bundle's name");
  const auto [known, is_new] = bundle_indices_.emplace(bundle.name, bundles_.size());
  if (is_new) return bundles_.push_back(std::move(bundle));
  const auto same = [](const Value& a, const Value& b) {
    return &a.type() == &b.type() && a.type().layout().equal(a.record(), b.record());
  };
  if (std::ranges::equal(bundles_[known->second].components, bundle.components, same)) return;
  throw Error(Error::Code::already_exists,
              "the bundle " + bundle.name + " is already defined, with other components or values");
}

void TypeRegistry::cache(const TypeKey& key, const Type& type) {
  // Key indices are shared by all worlds of the process, and 0 means that a key has none yet.
  static std::atomic<std::uint32_t> last_index{0};
  std::uint32_t none = 0;
  if (key.key_index == none) key.key_index.compare_exchange_strong(none, ++last_index);
  if (by_key_index_.size() <= key.key_index) by_key_index_.resize(key.key_index + 1);
  by_key_index_[key.key_index] = &type;
}

}  // namespace orrery::detail
