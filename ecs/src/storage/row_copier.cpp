#include "storage/row_copier.hpp"

namespace orrery::detail {

void RowCopier::add(std::uint32_t from_offset, std::uint32_t to_offset, std::uint32_t width,
                    const Layout& layout) {
  std::vector<ColumnGroup>& groups = to_offset == 0 ? dropped_ : shared_;
  const Layout* const whole = layout.is_whole() ? &layout : nullptr;
  if (!groups.empty() && whole == nullptr && groups.back().whole == nullptr) {
    ColumnGroup& last = groups.back();
    const std::uint32_t bytes = last.count * last.width;
    if (last.width == width && last.from_offset + bytes == from_offset &&
        (to_offset == 0 || last.to_offset + bytes == to_offset)) {
      ++last.count;
      return;
    }
  }
  groups.push_back({from_offset, to_offset, width, 1, whole});
}

[[gnu::noinline]] void RowCopier::ColumnGroup::copy_any(const Chunk& from, std::size_t from_row,
                                                        const Chunk& to, std::size_t to_row) const {
  if (whole != nullptr) {
    return move_column(*whole, {column_at(to.data, to.capacity, to_offset) + to_row * width, width},
                       {column_at(from.data, from.capacity, from_offset) + from_row * width, width},
                       1);
  }
  visit_width(width, [&]<class Bits>(Tag<Bits>) { copy<Bits>(from, from_row, to, to_row); });
}

// A later move may take a row that an earlier one filled, so each is finished before the next.
template <bool Shared, class Bits, std::size_t Columns>
[[gnu::noinline]] void RowCopier::ColumnGroup::apply_to_columns(const MovesInTurn& moves,
                                                                std::size_t first) const {
  const auto cell_of = [&](RowRange row, std::size_t offset) {
    std::byte* const column =
        column_at(row.chunk->data, row.chunk->capacity, offset + first * sizeof(Bits));
    return reinterpret_cast<Bits*>(column) + row.row;
  };
  const std::size_t hole_step = moves.hole_capacity;
  const std::size_t last_step = moves.last.chunk->capacity;
  const std::size_t to_step = moves.to.chunk->capacity;
  const std::size_t hole_offset = from_offset + first * sizeof(Bits);
  const Bits* last = cell_of(moves.last, from_offset);
  Bits* to = cell_of(moves.to, to_offset);
  for (const auto [chunk_data, row] : moves.holes) {
    Bits* const hole = reinterpret_cast<Bits*>(column_at(chunk_data, hole_step, hole_offset)) + row;
#pragma GCC unroll 4
    for (std::size_t column = 0; column < Columns; ++column) {
      if constexpr (Shared) to[column * to_step] = hole[column * hole_step];
      hole[column * hole_step] = last[column * last_step];
    }
    ++to;
    --last;
  }
}

void RowCopier::ColumnGroup::apply_to_records(const MovesInTurn& moves) const {
  const auto records_of = [&](RowRange rows, std::size_t offset) {
    return ColumnView{column_at(rows.chunk->data, rows.chunk->capacity, offset), width};
  };
  for (std::size_t i = 0; i < moves.holes.size(); ++i) {
    const auto [chunk_data, row] = moves.holes[i];
    std::byte* const hole = column_at(chunk_data, moves.hole_capacity, from_offset) + row * width;
    if (to_offset != 0) {
      move_column(*whole, {records_of(moves.to, to_offset)[moves.to.row + i], width}, {hole, width},
                  1);
    }
    std::byte* const last = records_of(moves.last, from_offset)[moves.last.row - i];
    if (last != hole) move_column(*whole, {hole, width}, {last, width}, 1);
  }
}

template <bool Shared>
void RowCopier::ColumnGroup::apply(const MovesInTurn& moves) const {
  if (whole != nullptr) return apply_to_records(moves);
  visit_width(width, [&]<class Bits>(Tag<Bits>) {
    std::size_t done = 0;
    for (; done + 4 <= count; done += 4) apply_to_columns<Shared, Bits, 4>(moves, done);
    for (; done < count; ++done) apply_to_columns<Shared, Bits, 1>(moves, done);
  });
}

void RowCopier::apply(const MovesInTurn& moves) const {
  for (const ColumnGroup& group : shared_) group.apply<true>(moves);
  for (const ColumnGroup& group : dropped_) group.apply<false>(moves);
}

}  // namespace orrery::detail
