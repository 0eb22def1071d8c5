#pragma once

#include <memory>
#include <span>
#include <vector>

#include <orrery/app.hpp>
#include <orrery/chunk.hpp>

#include "model/nested/script.hpp"

namespace orrery::test {

/// Marks the one entity whose row edits the resources.
struct Anchor {};
ORRERY_COMPONENT(Anchor);

/// Reads and writes one type's values as trees, through the library's untyped calls. The access to
/// a native struct overrides them with the typed ones.
class TypeAccess {
 public:
  TypeAccess(const TreeType& model, const Type& real, bool undoes);
  virtual ~TypeAccess() = default;

  /// Makes a tree from the value of each of the type's fields.
  [[nodiscard]] Tree assemble(const std::function<Scalar(std::size_t)>& field) const;
  [[nodiscard]] Value make_value(const Tree& tree) const;
  /// Gives each entity of a batch its own value.
  [[nodiscard]] Patch make_patch(std::span<const Tree> trees) const;

  virtual std::vector<Entity> spawn(World& world, std::span<const Tree> trees) const;
  [[nodiscard]] virtual Tree get(const World& world, const Place& place) const;
  /// Sets a component or a resource, relates, or emits.
  virtual void set(World& world, const Place& place, const Tree& tree) const;
  virtual void remove(World& world, const Place& place) const;

  [[nodiscard]] virtual Entity spawn(Commands commands, Born born, const Tree& tree) const;
  virtual void set(Commands commands, const Place& place, const Tree& tree) const;
  virtual void remove(Commands commands, const Place& place) const;

  /// Give a system the body that makes the script's edits of a component or a resource.
  virtual void edit_rows(SystemBuilder system, const Script& script) const;
  virtual void edit_chunks(SystemBuilder system, const Script& script) const;

  const TreeType& model;
  const Type& real;
  /// The path of each of the type's fields.
  std::vector<TreePath> fields;

 protected:
  /// Returns the row's edit, or null if it has none in this kind of system.
  [[nodiscard]] const Script::Edit* find_edit(const Script& script, Entity entity,
                                              bool by_chunk) const;

 private:
  void edit_by_name(SystemBuilder& system, const Script& script, bool by_chunk) const;
  void write_row(const Rows& rows, std::size_t row, const Tree& tree, bool by_span) const;

  bool undoes_;
};

/// What a row throws when its edit says so.
inline constexpr const char* scripted_throw = "the script says to throw";

/// One of the structs of native_types.hpp.
struct NativeType {
  TreeType model;
  /// Whether a row's writes are undone if it throws.
  bool undoes;
  std::unique_ptr<TypeAccess> (*make_access)(const NativeType& type, World& world);
};

[[nodiscard]] const std::vector<NativeType>& native_types();

}  // namespace orrery::test
