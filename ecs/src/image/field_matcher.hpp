#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "image/converter.hpp"

namespace orrery::detail {

/// Matches stored fields to the app's by their dotted names. It serves for the fields of a type,
/// and for the members of a struct in a container.
///
/// One side may spell out what is one compound field on the other, as "slots.0" and "slots.1" do
/// for "slots". The stored fields are then joined, or the stored field is split.
class FieldMatcher {
 public:
  /// The stored fields' values for one row. A field that is not given is empty.
  using Row = std::span<const std::optional<PackedView>>;

  /// Says where a value comes from: one stored field, a source for some of its parts, or nowhere.
  struct Source {
    std::size_t field = 0;
    std::unique_ptr<Converter> converter{};
    /// By the index of the member or element.
    std::map<std::size_t, Source> parts{};
    /// For a list or an optional that is joined.
    Bytes element_default{};
  };

  /// One of the app's fields, or all those that a stored field is split into.
  struct Output {
    /// The packed value is the values of these fields, one after the other.
    std::vector<std::size_t> targets{};
    Shape shape{};
    Bytes defaults{};
    /// The stored fields that it is made from.
    std::vector<std::size_t> inputs{};
    Source source{};
    bool split = false;

    /// Whether one stored field becomes one of the app's, as it is.
    [[nodiscard]] bool copies() const {
      return !split && source.converter && source.converter->copies();
    }
  };

  /// A stored field that has no place.
  struct Leftover {
    std::size_t field;
    PossibleLoss loss;
    /// A value with these bytes is no loss. An element past an array's new end has its default
    /// here.
    Bytes harmless{};

    void check(PackedView value);
  };

  /// `owner` is the path to the fields, as in "Bag" or "Bag.slots". Notes what changes.
  FieldMatcher(MigrationReport& report, std::string owner, std::vector<Field> stored,
               std::vector<Field> targets, Nesting nesting);

  [[nodiscard]] std::span<const Field> stored() const { return stored_; }
  [[nodiscard]] std::span<const Field> targets() const { return targets_; }
  /// Each of the app's fields is in one output. They are in the order of their first fields.
  [[nodiscard]] std::span<const Output> outputs() const { return outputs_; }
  [[nodiscard]] std::span<Leftover> leftovers() { return leftovers_; }
  /// Whether the app has the stored fields in the same order, and every value keeps its bytes.
  [[nodiscard]] bool copies() const;
  [[nodiscard]] bool joins() const;

  /// Appends a value. Its parts that the row does not give come from `defaults`. Returns what
  /// Converter::convert does, which is always true for the fields of a type.
  static bool write(const Source& source, Row row, PackedView defaults, Bytes& out);

 private:
  /// Where a stored field's values go.
  struct Place {
    Output* output = nullptr;
    Source* source = nullptr;
    Shape shape{};
    Nesting nesting = Nesting::none;
  };

  [[nodiscard]] std::string path_of(std::string_view name) const;
  void match(std::size_t field, const std::string& name);
  [[nodiscard]] Place find_place(const Field& field, const std::string& name);
  [[nodiscard]] Place split_place(const std::string& name);
  void leave_out(std::size_t field, const std::string& name);
  void add_leftover(std::size_t field, const std::string& path, const std::string& why,
                    const std::string& other_path = {});
  void note_added(const Output& output, std::span<const Field> renamed_stored);
  void note_joined(const Source& source, const Shape& shape, const std::string& path);

  MigrationReport& report_;
  std::string owner_;
  std::vector<Field> stored_;
  std::vector<Field> targets_;
  Nesting nesting_;
  std::map<std::string_view, std::size_t> targets_by_name_;
  std::vector<Output> outputs_;
  std::vector<Leftover> leftovers_;
};

}  // namespace orrery::detail
