#pragma once

#include <functional>
#include <string>

#include "cli/invocation.hpp"
#include "orrery/v1/types.pb.h"

namespace orrery::cli {

inline const Flag full_flag{"--full", "", "Show long lists, maps and arrays whole"};

/// Formats values in the syntax that the commands accept: `"Ada"`, `read|write`, `[{count:2}]`.
/// Unless --full was given, a long compound value is cut short, and says how much is left out.
class ValueFormatter {
 public:
  /// The number of characters after which a value is cut, in a table's cell and on a line.
  enum class Width : std::uint8_t { cell = 40, line = 120 };

  ValueFormatter(const Invocation& invocation, Width width);

  /// The value need not fit the shape, which may be newer or unknown. A Value of no kind stands for
  /// one that the daemon omitted.
  [[nodiscard]] std::string format(const google::protobuf::Value& value, const v1::Field& shape);

  /// Joins the texts of so many items, and cuts the result short as it would a list.
  [[nodiscard]] std::string join(std::size_t count, char separator,
                                 const std::function<std::string(std::size_t)>& text_of);

  /// If a value has been cut, says once on standard error how to see the rest.
  void explain_cuts();

 private:
  void append(const google::protobuf::Value& value, const v1::Field& shape, std::string& out);
  void append_text(const std::string& text, bool quoted, std::string& out);
  void append_map(const google::protobuf::Struct& map, const v1::Field& shape, std::string& out);
  void append_struct(const google::protobuf::Struct& object, const v1::Field& shape,
                     std::string& out);
  void append_items(std::size_t count, char separator, std::string& out,
                    const std::function<void(std::size_t)>& append_item);

  std::size_t width_;
  bool cut_ = false;
  bool explained_ = false;
};

}  // namespace orrery::cli
