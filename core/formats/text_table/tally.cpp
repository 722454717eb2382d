#include "core/formats/text_table/tally.h"

#include <fmt/core.h>

#include <algorithm>

namespace loupe::text_table {
namespace {

struct Sighting {
    Place place;
    std::size_t column = 0;
};

void keep_earlier(Place& kept, Place other) {
    if (other && (!kept || other.line < kept.line)) kept = other;
}

}  // namespace

void Tally::add(std::string_view cell, Place place) {
    const CellForm form = form_of(cell);
    kinds |= 1U << static_cast<int>(form.kind);
    if (form.is_number()) {
        ++number_count;
        percentage_count += form.is_percentage ? 1 : 0;
        has_negative |=
            cell.front() == '-' || ((cell.front() & 0x80) != 0 && plain_numeral(cell, false).starts_with('-'));
        keep_earlier(first_with_mark[static_cast<std::size_t>(form.mark)], place);
        if (form.width == Width::Float64) return;
        width = std::max(width, form.width);
        keep_earlier(first_long_integer, place);
    } else if (form.kind != CellKind::Missing) {
        ++text_count;
        unit = std::max(unit, form.unit);
        keep_earlier(first_non_number, place);
    }
}

DType Tally::dtype(bool has_decimal_comma) const {
    if (!holds_numbers()) {
        if (number_count > 0 || has(CellKind::Text)) return DType::String;
        if (!has(CellKind::Bool)) return DType::datetime({unit});
        return has(CellKind::Date) || has(CellKind::Missing) ? DType::String : DType::Bool;
    }
    if (has(CellKind::Complex)) return DType::Complex128;
    const bool has_fractions =
        has(CellKind::Float) || first_with(has_decimal_comma ? Mark::CommaOrGroup : Mark::PointOrGroup);
    if (has_fractions || has(CellKind::Missing) || number_count == 0 || width == Width::None) return DType::Float64;
    if (width == Width::UInt64) return has_negative ? DType::Float64 : DType::UInt64;
    return DType::Int64;
}

void Tally::merge(const Tally& other) {
    number_count += other.number_count;
    for (std::size_t mark = 0; mark < first_with_mark.size(); ++mark)
        keep_earlier(first_with_mark[mark], other.first_with_mark[mark]);
    keep_earlier(first_long_integer, other.first_long_integer);
    width = std::max(width, other.width);
    kinds |= other.kinds;
    has_negative |= other.has_negative;
}

bool has_decimal_comma(const Bytes& text, std::span<const Tally> columns, char separator, const CellQuoter& quote) {
    const auto first = [&](Mark mark, bool among_integers = false) {
        Sighting found;
        for (std::size_t column = 0; column < columns.size(); ++column) {
            const Place place = columns[column].first_with(mark);
            if (!columns[column].holds_numbers() || (among_integers && !columns[column].first_with(Mark::None)))
                continue;
            if (place && (!found.place || place.line < found.place.line)) found = {place, column};
        }
        return found;
    };
    const Sighting point = first(Mark::Point);
    const Sighting comma = first(Mark::Comma);
    if (point.place && comma.place) {
        const auto& [early, late] =
            point.place.line <= comma.place.line ? std::pair(point, comma) : std::pair(comma, point);
        fail_at(text, late.place,
                fmt::format("has {}, but line {} has {}: decimal points and decimal commas are mixed; use one of them",
                            quote(late.place, late.column), early.place.line, quote(early.place, early.column)));
    }
    if (point.place || comma.place) return static_cast<bool>(comma.place);

    // Programs separate cells by semicolons because their numbers have decimal commas.
    const Sighting open_comma = first(Mark::CommaOrGroup);
    const Sighting open_point = first(Mark::PointOrGroup, !open_comma.place);
    const Sighting unclear = separator == ';' ? open_point : open_comma;
    if (!unclear.place) return static_cast<bool>(open_comma.place);
    fail_at(text, unclear.place,
            fmt::format("has {}, and no other cell shows whether that mark sets off decimals or thousands; add a zero "
                        "after the decimals, or write the thousands without it",
                        quote(unclear.place, unclear.column)));
}

}  // namespace loupe::text_table
