#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "orrery/v1/types.pb.h"

namespace orrery::cli {

/// Reads a compound value from text such as `[{item:sword,count:2},null]`. That is JSON, except
/// that a key or a string needs quotes only where it holds punctuation. The shape decides how each
/// scalar is read, so that integers stay exact and `007` can be a string.
///
/// Errors call a value by its `name`, such as "Bag.items".
class LiteralReader {
 public:
  /// The text must outlive the reader. If the caller has put the outer brackets around it,
  /// `brackets_added` keeps them out of errors.
  explicit LiteralReader(std::string_view text, bool brackets_added = false)
      : rest_(text), brackets_added_(brackets_added) {}

  google::protobuf::Value read_value(const v1::Field& shape, const std::string& name);
  /// Reads a list, or an object, by calling `read` with each index or key in turn. `read` must read
  /// one value.
  using PartReader = std::function<void(const std::string& step)>;
  void read_list(const std::string& name, const PartReader& read);
  void read_object(const std::string& name, const PartReader& read);

  /// Returns whether `symbol` comes next.
  [[nodiscard]] bool at(char symbol);
  /// Rejects any text that is left.
  void finish(const std::string& name);

 private:
  /// Returns the text that is left, without a closing bracket that was added.
  [[nodiscard]] std::string_view typed() const;
  bool take(char symbol);
  /// Takes a quoted string, or else the text up to one of the `stops`.
  std::string_view take_word(std::string_view stops);
  google::protobuf::Value read_scalar(const v1::Field& shape, const std::string& name);
  [[noreturn]] void reject_here(const std::string& name, std::string_view expected) const;

  std::string_view rest_;
  bool brackets_added_;
};

/// Rejects a number of elements that differs from the length of the shape, if that is an array.
void require_length(const v1::Field& shape, std::size_t count, const std::string& name);

/// Parses all the text after an operator as one value. A string may hold anything, and a list or a
/// map may leave out its outer brackets.
google::protobuf::Value parse_value(const std::string& text, const v1::Field& shape,
                                    const std::string& name);

}  // namespace orrery::cli
