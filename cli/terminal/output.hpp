#pragma once

#include <string>
#include <string_view>

namespace orrery::cli {

/// Writes to standard output without escaping, so the text must already be printable. A closed pipe
/// is ignored, and any other failure throws.
void write_output(std::string_view text);

/// Replaces a file, or throws.
void write_file(const std::string& path, std::string_view content);

/// Returns whether the reader of standard output has exited, as `head` does.
bool output_closed();

/// Escapes a line and prints it on standard output.
void print_line(std::string_view line);

/// Does that for each line of another program's output.
void print_lines(std::string_view text);

/// Escapes a line and prints it on standard error, where a script will not mistake it for a result.
void print_note(std::string_view line);

}  // namespace orrery::cli
