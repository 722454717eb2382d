#include <algorithm>

#include "core/formats/zarr/codecs/codecs.h"
#include "core/tensor/tensor.h"

namespace loupe::zarr {
namespace {

/// Numbers of one type that are stored as another.
struct NumberCast {
    DataType decoded;
    DataType stored;

    /// Calls `finish` on the numbers in the type `working`, on their way.
    codecs::Decoder decoder(DType working, const std::function<void(const TensorView&)>& finish) const {
        return [*this, working, finish](InBytes from, OutBytes to) -> std::optional<std::size_t> {
            if (std::ssize(from) % stored.dtype.item_bytes() != 0) codecs::throw_damaged_data("filtered");
            const Shape shape{std::ssize(from) / stored.dtype.item_bytes()};
            const auto size = static_cast<std::size_t>(shape[0] * decoded.dtype.item_bytes());
            if (size > to.size()) return std::nullopt;
            pass(from, stored, working, finish, to.first(size), decoded);
            return size;
        };
    }

    /// The other way, where `finish` sees the decoded type. It proves with `decode` that no value changes.
    std::function<Buffer(InBytes)> encoder(const std::string& name, const codecs::Decoder& decode,
                                           const std::function<void(const TensorView&)>& finish) const {
        return [*this, name, decode, finish](InBytes from) {
            Buffer to(from.size() / decoded.dtype.item_bytes() * stored.dtype.item_bytes());
            pass(from, decoded, decoded.dtype, finish, to, stored);
            Buffer kept(from.size());
            if (decode(to, kept) == from.size() && std::ranges::equal(kept, from)) return to;
            throw Error(ErrorKind::NotImplemented,
                        "its " + name + " filter stores " + stored.dtype.name() + ", which would change these values");
        };
    }

    static void pass(InBytes from, const DataType& from_type, DType working,
                     const std::function<void(const TensorView&)>& finish, OutBytes to, const DataType& to_type) {
        Buffer swapped;
        if (from_type.swap) {
            swapped.assign(from.begin(), from.end());
            from_type.swap(swapped);
            from = swapped;
        }
        const Shape shape{std::ssize(to) / to_type.dtype.item_bytes()};
        Tensor numbers = Tensor::uninitialized(shape, working);
        ConstTensorView(from.data(), shape, from_type.dtype).copy_to(numbers.view());
        if (finish) finish(numbers.view());
        numbers.view().copy_to(TensorView(to.data(), shape, to_type.dtype));
        if (to_type.swap) to_type.swap(to);
    }
};

/// Advances the form.
NumberCast number_cast(const Json& decoded, const Json& stored, int version, ChunkForm& form) {
    const auto type_of = [&](const Json& descr, const DataType& usual) {
        DataType type = descr.is_null() ? usual : data_type_of_descr(descr);
        type.dtype = type.dtype.underlying();
        if (!type.dtype.is_numeric())
            throw Error(ErrorKind::NotImplemented, "its filters cannot take " + type.dtype.name());
        if (version == 3) type.swap = nullptr;
        return type;
    };
    NumberCast cast{type_of(decoded, {form.dtype()})};
    cast.stored = type_of(stored, cast.decoded);
    if (form.size_bytes) {
        if (*form.size_bytes % cast.decoded.dtype.item_bytes() != 0) decoded.refuse("a type that fits its chunks");
        form.size_bytes = *form.size_bytes / cast.decoded.dtype.item_bytes() * cast.stored.dtype.item_bytes();
    }
    if (version == 3 && cast.decoded.dtype.item_bytes() != form.dtype().item_bytes()) decoded.refuse("its data type");
    Tensor fill = Tensor::zeros({}, cast.stored.dtype);
    if (form.dtype().is_numeric())
        ConstTensorView(form.fill_value.bytes().data(), Shape{}, form.dtype()).copy_to(fill.view());
    form.fill_value = fill.view().at({});
    return cast;
}

template <class Number>
void accumulate_numbers(const TensorView& view, bool undoes) {
    const std::span numbers(reinterpret_cast<Number*>(view.data()), static_cast<std::size_t>(view.size()));
    if (undoes) {
        for (std::size_t i = numbers.size(); i-- > 1;) numbers[i] -= numbers[i - 1];
    } else {
        for (std::size_t i = 1; i < numbers.size(); ++i) numbers[i] += numbers[i - 1];
    }
}

/// Integers wrap.
void running_sum(const TensorView& view, bool undoes) {
    if (view.dtype() == DType::Float32) return accumulate_numbers<float>(view, undoes);
    if (view.dtype() == DType::Float64) return accumulate_numbers<double>(view, undoes);
    switch (view.dtype().item_bytes()) {
        case 1: return accumulate_numbers<std::uint8_t>(view, undoes);
        case 2: return accumulate_numbers<std::uint16_t>(view, undoes);
        case 4: return accumulate_numbers<std::uint32_t>(view, undoes);
        default: return accumulate_numbers<std::uint64_t>(view, undoes);
    }
}

Codec delta_filter(const NumberCast& cast) {
    const DType dtype = cast.decoded.dtype;
    if (!dtype.is_integer() && dtype != DType::Float32 && dtype != DType::Float64) {
        throw Error(ErrorKind::NotImplemented, "its delta filter cannot be decoded for " + dtype.name());
    }
    Codec codec{"delta", cast.decoder(dtype, [](const TensorView& numbers) { running_sum(numbers, false); })};
    // Differences of floats round.
    if (dtype.is_integer()) {
        codec.encode =
            cast.encoder(codec.name, codec.decode, [](const TensorView& numbers) { running_sum(numbers, true); });
    }
    return codec;
}

template <class Float>
void unscale(const TensorView& view, double scale, double offset) {
    const auto rounded = [](double value) { return static_cast<double>(convert_element<Float>(value)); };
    for (Float& value : std::span(view.as<Float>(), static_cast<std::size_t>(view.size()))) {
        value = convert_element<Float>(rounded(static_cast<double>(value) / rounded(scale)) + rounded(offset));
    }
}

/// As in NumPy, stored floats are worked on in their own type, and integers in float64.
Codec scale_offset_filter(const NumberCast& cast, const Json& settings) {
    const DType stored = cast.stored.dtype;
    const DType working = stored == DType::Float16 || stored == DType::Float32 ? stored : DType::Float64;
    const auto finish = working == DType::Float16   ? unscale<Float16>
                        : working == DType::Float32 ? unscale<float>
                                                    : unscale<double>;
    const double scale = settings.at("scale").as_double();
    const double offset = settings.at("offset").as_double();
    return {"fixedscaleoffset",
            cast.decoder(working, [=](const TensorView& numbers) { finish(numbers, scale, offset); })};
}

Codec astype_filter(const NumberCast& cast) {
    Codec codec{"astype", cast.decoder(cast.decoded.dtype, nullptr)};
    const DType stored = cast.stored.dtype;
    const DType decoded = cast.decoded.dtype;
    if (decoded.is_integer() || (stored.kind() == decoded.kind() && stored.item_bytes() >= decoded.item_bytes())) {
        codec.encode = cast.encoder(codec.name, codec.decode, nullptr);
    }
    return codec;
}

/// The number of padding bits, and then the bits, highest first.
Codec packbits_filter(ChunkForm& form) {
    if (form.dtype().item_bytes() != 1 || !form.size_bytes) {
        throw Error(ErrorKind::NotImplemented, "its packbits filter cannot take " + form.dtype().name());
    }
    form = ChunkForm::of(Shape{1 + (*form.size_bytes + 7) / 8}, std::uint8_t{0});
    const auto decode = [](InBytes from, OutBytes to) -> std::optional<std::size_t> {
        if (from.size() < 2 || from[0] > std::byte{7}) codecs::throw_damaged_data("packbits");
        const std::size_t count = 8 * (from.size() - 1) - std::to_integer<std::size_t>(from[0]);
        if (count > to.size()) return std::nullopt;
        for (std::size_t i = 0; i < count; ++i) to[i] = from[1 + i / 8] >> (7 - i % 8) & std::byte{1};
        return count;
    };
    const auto encode = [](InBytes from) {
        Buffer to(1 + (from.size() + 7) / 8);
        to.front() = static_cast<std::byte>((8 - from.size() % 8) % 8);
        for (std::size_t i = 0; i < from.size(); ++i) {
            if (from[i] != std::byte{0}) to[1 + i / 8] |= std::byte{0x80} >> i % 8;
        }
        return to;
    };
    Codec codec{"packbits", decode};
    codec.encode = encode;
    return codec;
}

}  // namespace

std::optional<Codec> number_filter(const std::string& name, const Json& settings, int version, ChunkForm& form) {
    const auto cast = [&](std::string_view decoded = "dtype", std::string_view stored = "astype") {
        return number_cast(settings[decoded], settings[stored], version, form);
    };
    if (name == "delta") return delta_filter(cast());
    if (name == "fixedscaleoffset") return scale_offset_filter(cast(), settings);
    if (name == "astype") return astype_filter(cast("decode_dtype", "encode_dtype"));
    if (name == "packbits") {
        const bool is_bool = form.dtype() == DType::Bool;
        Codec codec = packbits_filter(form);
        if (!is_bool) codec.encode = nullptr;
        return codec;
    }
    if (name != "quantize" && name != "bitround") return std::nullopt;
    const NumberCast rounded = cast();
    return Codec{name, rounded.decoder(rounded.decoded.dtype, nullptr)};
}

}  // namespace loupe::zarr
