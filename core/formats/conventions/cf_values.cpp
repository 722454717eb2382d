#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/formats/conventions/cf.h"
#include "core/formats/conventions/cf_time.h"
#include "core/formats/conventions/derived_source.h"
#include "core/formats/text.h"
#include "core/io/byte_reader.h"
#include "core/message/base64.h"
#include "core/tensor/time_text.h"
#include "core/view/view_source.h"

namespace loupe::conventions {
namespace {

constexpr double netcdf_float_fill = 9.969209968386869e36;
constexpr long double unbounded = std::numeric_limits<long double>::infinity();

/// How raw values become what they mean. Those that mark a gap are raw too.
struct Decoding {
    std::vector<long double> fills;
    long double lowest = -unbounded;
    long double highest = unbounded;
    bool is_packed = false;
    double scale = 1;
    double offset = 0;
    std::optional<TimeScale> time;
    DType result;

    bool masks() const { return !fills.empty() || lowest > -unbounded || highest < unbounded; }

    /// `Wide` holds every raw value.
    template <class Wide>
    Tensor decode(const ConstTensorView& raw) const {
        std::vector<Wide> values = raw.to_vector<Wide>();
        const std::vector<Wide> gaps(fills.begin(), fills.end());
        const auto [low, high] = std::pair<Wide, Wide>(lowest, highest);
        const bool is_single = result == DType::Float32;
        for (Wide& value : values) {
            if (value < low || value > high || std::ranges::find(gaps, value) != gaps.end()) {
                value = std::numeric_limits<Wide>::quiet_NaN();
            } else if (is_packed && is_single) {
                value = static_cast<float>(value) * static_cast<float>(scale) + static_cast<float>(offset);
            } else if (is_packed) {
                value = static_cast<double>(value) * scale + offset;
            }
        }
        Tensor decoded = Tensor::uninitialized(raw.shape(), result);
        if (time && !is_packed && raw.dtype() == DType::Int64) {
            std::ranges::transform(values, raw.to_vector<std::int64_t>(), decoded.view().as<std::int64_t>(),
                                   [&](Wide masked, std::int64_t steps) {
                                       return std::isnan(masked) ? not_a_time : time->whole_ticks(steps);
                                   });
        } else if (time) {
            std::ranges::transform(values, decoded.view().as<std::int64_t>(),
                                   [&](Wide steps) { return time->ticks(steps); });
        } else {
            ConstTensorView(values.data(), raw.shape(), DType::of<Wide>()).copy_to(decoded.view());
        }
        return decoded;
    }
};

/// The numbers of an attribute as raw values of `dtype` would hold them. NaN for one that none can equal.
std::vector<long double> raw_numbers(const Node& variable, std::string_view key, DType dtype) {
    std::vector<long double> numbers;
    for (const Scalar& item : variable.items(key)) {
        long double number = std::numeric_limits<long double>::quiet_NaN();
        if (is_real_number(item.dtype())) number = item.to<long double>();
        // In Zarr 3, xarray writes the fill value of floats as the bytes of a double, in base64.
        if (item.dtype() == DType::String && item.text().size() == 12 && item.text().ends_with('=')) {
            const std::string bytes = from_base64(item.text()).value_or("");
            if (bytes.size() == sizeof(double)) number = load_number<double>(bytes.data());
        }
        if (dtype == DType::Float32) number = static_cast<float>(number);
        if (dtype.kind() == DType::Kind::Unsigned && number < 0 && variable.has("_Unsigned")) {
            number += std::ldexp(1.0L, static_cast<int>(dtype.item_bits()));
        }
        const bool fits = !dtype.is_integer() || number == std::floor(number);
        numbers.push_back(fits ? number : std::numeric_limits<long double>::quiet_NaN());
    }
    return numbers;
}

/// In Zarr 2, xarray keeps `_FillValue` as the fill value of the array.
std::optional<long double> xarray_fill(const Node& variable, DType raw) {
    try {
        if (variable.has("_ARRAY_DIMENSIONS"))
            return Scalar::parse(variable.remark("fill value"), raw).to<long double>();
    } catch (const Error&) {
        // It is null, or NaN as text.
    }
    return std::nullopt;
}

void read_gaps(const Node& variable, DType raw, Decoding& decoding) {
    if (const auto fill = xarray_fill(variable, raw); fill && !std::isnan(*fill)) decoding.fills.push_back(*fill);
    for (const std::string_view key : {"_FillValue", "missing_value"}) {
        for (const long double fill : raw_numbers(variable, key, raw)) {
            if (!std::isnan(fill)) decoding.fills.push_back(fill);
        }
    }
    // These two pass over NaN.
    if (const auto range = raw_numbers(variable, "valid_range", raw); range.size() == 2) {
        decoding.lowest = std::fmax(decoding.lowest, range[0]);
        decoding.highest = std::fmin(decoding.highest, range[1]);
        return;
    }
    for (const long double low : raw_numbers(variable, "valid_min", raw))
        decoding.lowest = std::fmax(decoding.lowest, low);
    for (const long double high : raw_numbers(variable, "valid_max", raw))
        decoding.highest = std::fmin(decoding.highest, high);
}

Decoding decoding_of(const Node& variable, DType raw) {
    Decoding decoding;
    read_gaps(variable, raw, decoding);
    bool is_single = raw == DType::Float32 || raw.item_bytes() <= 2;
    for (const auto& [key, number] :
         {std::pair("scale_factor", &decoding.scale), std::pair("add_offset", &decoding.offset)}) {
        const std::optional<Scalar> given = variable.number(key);
        if (!given) continue;
        *number = given->to<double>();
        is_single &= given->dtype() == DType::Float32;
    }
    decoding.is_packed = decoding.scale != 1 || decoding.offset != 0;
    decoding.time =
        TimeScale::parse(variable.text("units"), variable.text("calendar"), raw.is_integer() && !decoding.is_packed);
    decoding.result = decoding.time ? DType::datetime(decoding.time->unit)
                      : is_single   ? DType::Float32
                                    : DType::Float64;
    return decoding;
}

/// A gap in text is NUL, and so is the padding of a string.
Tensor texts_of_characters(const ConstTensorView& rows) {
    const Shape shape = without_last_axis(rows.shape());
    const auto length = static_cast<std::size_t>(rows.shape().dims().back());
    std::vector<std::string> texts(static_cast<std::size_t>(shape.num_elements()));
    for (std::size_t row = 0; row < texts.size() && length > 0; ++row) {
        const std::string_view text(reinterpret_cast<const char*>(rows.data()) + row * length, length);
        texts[row] = abbreviated(text.substr(0, text.find_last_not_of('\0') + 1), SIZE_MAX);
    }
    return Tensor::from_data_and_shape(texts, shape);
}

bool has_any(const Node& node, std::initializer_list<std::string_view> keys) {
    return std::ranges::any_of(keys, [&](std::string_view key) { return node.has(key); });
}

bool may_be_encoded(const Node& node) {
    return has_any(node, {"_FillValue", "missing_value", "valid_range", "valid_min", "valid_max", "scale_factor",
                          "add_offset", "_Unsigned"}) ||
           lower_case(node.text("units")).find(" since ") != std::string::npos;
}

}  // namespace

bool suggests_cf(const Node& node) {
    return has_any(node, {"_NCProperties", "Conventions", "_Netcdf4Dimid", "_ARRAY_DIMENSIONS"}) ||
           may_be_encoded(node);
}

bool is_netcdf_bookkeeping(std::string_view key) {
    constexpr auto keys = std::to_array<std::string_view>(
        {"REFERENCE_LIST", "_Netcdf4Dimid", "_Netcdf4Coordinates", "_NCProperties", "_nc3_strict"});
    return std::ranges::find(keys, key) != keys.end();
}

std::optional<Meaning> cf_meaning(const Node& variable) {
    SourcePtr raw = may_be_encoded(variable) || has_any(variable, {"DIMENSION_LIST", "_ARRAY_DIMENSIONS"})
                        ? variable.try_values()
                        : nullptr;
    if (raw && raw->dtype() == DType::bytes(1) && raw->ndim() > 0) {
        return Meaning{"text", "a string for each row of characters",
                       [raw] { return derive_from_rows(raw, DType::String, texts_of_characters); }};
    }
    if (!raw || !is_real_number(raw->dtype())) return std::nullopt;

    std::string how;
    const auto add_step = [&](const std::string& step) { how += (how.empty() ? "" : ", ") + step; };
    const DType stored = raw->dtype();
    if (stored.kind() == DType::Kind::Signed && lower_case(variable.text("_Unsigned")) == "true") {
        raw = make_view(raw, ViewMap(raw->shape(), stored).reinterpreted(DType::parse("u" + stored.name())));
        add_step("unsigned");
    }
    Decoding decoding = decoding_of(variable, raw->dtype());
    if (!decoding.masks() && !decoding.is_packed && !decoding.time) {
        if (how.empty()) return std::nullopt;
        return Meaning{"decoded", how, [raw] { return raw; }};
    }
    if (decoding.masks()) add_step(decoding.time ? "gaps as NaT" : "gaps as NaN");
    if (decoding.is_packed)
        add_step("× " + Scalar(decoding.scale).to_string() + " + " + Scalar(decoding.offset).to_string());
    if (decoding.time) add_step(variable.text("units"));
    if (!stored.is_integer() && !variable.has("_FillValue")) decoding.fills.push_back(netcdf_float_fill);

    const bool needs_long_double = stored.item_bytes() >= 8 && stored != DType::Float64;
    const auto decode = [decoding, needs_long_double](const ConstTensorView& block) {
        return needs_long_double ? decoding.decode<long double>(block) : decoding.decode<double>(block);
    };
    return Meaning{"decoded", how,
                   [raw, result = decoding.result, decode] { return derive_from_elements(raw, result, decode); }};
}

}  // namespace loupe::conventions
