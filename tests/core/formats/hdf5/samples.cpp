#include "tests/core/formats/hdf5/samples.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <random>
#include <sstream>

#include "core/formats/formats.h"
#include "core/io/file.h"
#include "core/source/chunk_cache.h"

namespace loupe::test {
namespace {

std::vector<hsize_t> sizes(const Dims& dims) {
    return {dims.begin(), dims.end()};
}

Id small_float_type(DType dtype, const FloatFormat& format) {
    const auto mantissa_bits = static_cast<std::size_t>(format.mantissa_bits);
    const auto size = static_cast<std::size_t>(dtype.item_bytes());
    Id type(H5Tcopy(H5T_NATIVE_FLOAT));
    check(H5Tset_fields(type, 8 * size - 1, mantissa_bits, 8 * size - 1 - mantissa_bits, 0, mantissa_bits));
    check(H5Tset_size(type, size));
    check(H5Tset_ebias(type, static_cast<std::size_t>(format.bias)));
    return type;
}

Id real_type(DType dtype) {
    if (const auto format = dtype.small_float_format()) return small_float_type(dtype, *format);
    if (!dtype.is_integer()) return Id(H5Tcopy(dtype == DType::Float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE));
    Id type(H5Tcopy(dtype.kind() == DType::Kind::Signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64));
    check(H5Tset_size(type, static_cast<std::size_t>(dtype.item_bytes())));
    return type;
}

}  // namespace

Options chunked(const Shape& chunk, const std::vector<int>& filters) {
    return [=](hid_t creation) {
        check(H5Pset_chunk(creation, chunk.ndim(), sizes(chunk.dims()).data()));
        for (const int filter : filters) {
            switch (filter) {
                case H5Z_FILTER_DEFLATE: check(H5Pset_deflate(creation, 4)); break;
                case H5Z_FILTER_SHUFFLE: check(H5Pset_shuffle(creation)); break;
                case H5Z_FILTER_FLETCHER32: check(H5Pset_fletcher32(creation)); break;
                case H5Z_FILTER_SZIP: check(H5Pset_szip(creation, H5_SZIP_NN_OPTION_MASK, 8)); break;
                case H5Z_FILTER_NBIT: check(H5Pset_nbit(creation)); break;
                case H5Z_FILTER_SCALEOFFSET: check(H5Pset_scaleoffset(creation, H5Z_SO_INT, 0)); break;
                default: check(H5Pset_filter(creation, filter, H5Z_FLAG_OPTIONAL, 0, nullptr));
            }
        }
    };
}

Tensor random_bits(const Shape& shape, DType dtype, std::uint8_t mask) {
    std::mt19937 random(static_cast<unsigned>(shape.num_elements()) + dtype.code());
    Tensor values = Tensor::uninitialized(shape, dtype);
    const TensorView view = values.view();
    std::generate_n(view.data(), view.byte_size(), [&] { return static_cast<std::byte>(random() & mask); });
    return values;
}

Id type_for(DType dtype, bool swapped) {
    if (dtype == DType::Bool) {
        Id type(H5Tenum_create(H5T_NATIVE_INT8));
        for (const std::int8_t value : {0, 1}) check(H5Tenum_insert(type, value == 0 ? "FALSE" : "TRUE", &value));
        return type;
    }
    Id real = real_type(dtype.component());
    if (swapped) check(H5Tset_order(real, H5Tget_order(real) == H5T_ORDER_LE ? H5T_ORDER_BE : H5T_ORDER_LE));
    if (dtype.kind() != DType::Kind::Complex) return real;
    Id pair(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(real)));
    check(H5Tinsert(pair, "r", 0, real));
    check(H5Tinsert(pair, "i", H5Tget_size(real), real));
    return pair;
}

Id string_type(std::size_t size, H5T_cset_t characters) {
    Id type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, size));
    check(H5Tset_cset(type, characters));
    return type;
}

Id space_for(const Shape& shape) {
    return Id(H5Screate_simple(shape.ndim(), sizes(shape.dims()).data(), nullptr));
}

Id create_dataset(hid_t parent, const std::string& name, hid_t type, const Shape& shape, const Options& options) {
    const Id creation(H5Pcreate(H5P_DATASET_CREATE));
    if (options) options(creation);
    return Id(H5Dcreate2(parent, name.c_str(), type, space_for(shape), H5P_DEFAULT, creation, H5P_DEFAULT));
}

Id create_group(hid_t parent, const std::string& name) {
    return Id(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

void write_attribute(hid_t object, const std::string& name, hid_t type, hid_t space, const void* values) {
    const Id attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
    if (values != nullptr) check(H5Awrite(attribute, type, values));
}

void write_values(hid_t dataset, const ConstTensorView& values, const Dims& origin) {
    const Id space(H5Dget_space(dataset));
    if (!origin.empty()) {
        check(H5Sselect_hyperslab(space, H5S_SELECT_SET, sizes(origin).data(), nullptr,
                                  sizes(values.shape().dims()).data(), nullptr));
    }
    check(H5Dwrite(dataset, type_for(values.dtype()), space_for(values.shape()), space, H5P_DEFAULT, values.data()));
}

Id write_dataset(hid_t parent, const std::string& name, const ConstTensorView& values, const Options& options) {
    Id dataset = create_dataset(parent, name, type_for(values.dtype()), values.shape(), options);
    if (!values.empty()) write_values(dataset, values);
    return dataset;
}

Id write_raw(hid_t parent, const std::string& name, hid_t type, const Shape& shape, const void* items,
             const Options& options) {
    Id dataset = create_dataset(parent, name, type, shape, options);
    check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, items));
    return dataset;
}

void write_every_type(hid_t file, const Options& options) {
    const auto add = [&](const std::string& name, hid_t type, const void* items) {
        write_raw(file, name, type, {2}, items, options);
    };
    const hsize_t pair = 2;
    const Id big_pair(H5Tarray_create2(H5T_STD_I16BE, 1, &pair));
    add("array", big_pair, std::to_array("\0\1\0\2\0\3\1\0").data());

    const Id inner(H5Tcreate(H5T_COMPOUND, 3));
    check(H5Tinsert(inner, "little", 1, H5T_STD_U16LE));
    const Id record(H5Tcreate(H5T_COMPOUND, 12));
    check(H5Tinsert(record, "big", 0, big_pair));
    check(H5Tinsert(record, "inner", 5, inner));
    add("numbers", record, std::to_array("\0\1\0\2??\3\0????\1\0\0\4??\0\1????").data());
    check(H5Tinsert(record, "text", 8, string_type(4)));
    add("record", record, std::to_array("\0\1\0\2??\3\0ab\0?\1\0\0\4??\0\1cdef").data());

    const Id padded = string_type(3);
    check(H5Tset_strpad(padded, H5T_STR_SPACEPAD));
    add("padded", padded, "a   b ");
    const std::array<const char*, 2> texts{"µm", nullptr};
    add("str", string_type(H5T_VARIABLE), texts.data());
    add("bytes", string_type(H5T_VARIABLE, H5T_CSET_ASCII), texts.data());

    std::string numbers("\0\7\1\0", 4);
    const std::array<hvl_t, 2> lists{{{2, numbers.data()}, {0, nullptr}}};
    const Id list(H5Tvlen_create(H5T_STD_I16BE));
    add("ragged", list, lists.data());

    struct Mixed {
        std::array<const char*, 2> names;
        hvl_t list;
        double weight;
    };
    const Id mixed(H5Tcreate(H5T_COMPOUND, sizeof(Mixed)));
    check(H5Tinsert(mixed, "weight", offsetof(Mixed, weight), H5T_NATIVE_DOUBLE));
    check(H5Tinsert(mixed, "names", offsetof(Mixed, names), Id(H5Tarray_create2(string_type(H5T_VARIABLE), 1, &pair))));
    check(H5Tinsert(mixed, "list", offsetof(Mixed, list), list));
    add("mixed", mixed, std::array<Mixed, 2>{{{{"a", "b"}, lists[0], 0.5}, {{"", "c"}, lists[1], 2}}}.data());

    const Id colour(H5Tenum_create(H5T_STD_I16BE));
    check(H5Tenum_insert(colour, "RED", "\1\0"));
    check(H5Tenum_insert(colour, "BLUE", "\xff\xff"));
    add("enum", colour, std::to_array("\xff\xff\1\0").data());
    add("bits", H5T_STD_B16BE, std::to_array("\1\0\0\1").data());
    add("opaque", Id(H5Tcreate(H5T_OPAQUE, 2)), "abcd");
    const Id time(H5Tcreate(H5T_OPAQUE, 8));
    check(H5Tset_tag(time, "NUMPY:>M8[D]"));
    add("date", time, std::to_array("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\2").data());
    add("long", H5T_NATIVE_LDOUBLE, std::array{1.5L, -2.0L}.data());
    std::array<hobj_ref_t, 2> references{};
    check(H5Rcreate(references.data(), create_group(create_group(file, "g"), "h"), ".", H5R_OBJECT, -1));
    add("references", H5T_STD_REF_OBJ, references.data());
}

const std::map<std::string, std::string>& texts_of_every_type() {
    static const std::map<std::string, std::string> texts{
        {"array", "1 2 3 256"},
        {"numbers", "([1, 2], (3,)) ([256, 4], (256,))"},
        {"record", "([1, 2], (3,), b'ab') ([256, 4], (256,), b'cdef')"},
        {"padded", "b'a' b' b'"},
        {"str", "'µm' ''"},
        {"bytes", "b'\\xc2\\xb5m' b''"},
        {"ragged", "[7, 256] []"},
        {"mixed", "(['a', 'b'], [7, 256], 0.5) (['', 'c'], [], 2.0)"},
        {"enum", "BLUE RED"},
        {"bits", "256 1"},
        {"opaque", "b'ab' b'cd'"},
        {"date", "1970-01-01 1970-01-03"},
        {"long", "1.5 -2.0"},
        {"references", "'/g/h' ''"}};
    return texts;
}

std::string text_of(const Source& source) {
    const Tensor values = source.read_all();
    std::string text;
    for (std::int64_t position = 0; position < values.view().size(); ++position) {
        text += (position == 0 ? "" : " ") + values.view().at(values.shape().unravel(position)).to_string();
    }
    return text;
}

void write_with_damaged_chunk(hid_t parent, const ConstTensorView& values) {
    const Id dataset = write_dataset(parent, "w", values, chunked({4, 4}, {H5Z_FILTER_DEFLATE}));
    const std::array<hsize_t, 2> origin{4, 4};
    check(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, origin.data(), 4, "junk"));
}

bool same_bits(const ConstTensorView& a, const ConstTensorView& b) {
    return a.shape() == b.shape() && a.dtype() == b.dtype() && std::equal(a.data(), a.data() + a.byte_size(), b.data());
}

Sample::Sample() {
    const hdf5::Turn sets_up_the_library;
}

Sample::Sample(const std::function<void(hid_t)>& write, const Settings& settings) : Sample() {
    write(create(settings));
}

Id Sample::create(const Settings& settings) const {
    const Id creation(H5Pcreate(H5P_FILE_CREATE));
    const Id access(H5Pcreate(H5P_FILE_ACCESS));
    if (settings.user_block_bytes > 0) check(H5Pset_userblock(creation, settings.user_block_bytes));
    // From HDF5 2.0 the default is a format with checksums, in which a test could not change a byte.
    const H5F_libver_t oldest = settings.newest_format ? H5F_LIBVER_LATEST : H5F_LIBVER_EARLIEST;
    check(H5Pset_libver_bounds(access, oldest, H5F_LIBVER_LATEST));
    return Id(H5Fcreate(path().c_str(), H5F_ACC_TRUNC, creation, access));
}

Id Sample::open_with_library(unsigned mode) const {
    return Id(H5Fopen(path().c_str(), mode, H5P_DEFAULT));
}

Tensor Sample::reference(const std::string& name, DType dtype) const {
    const Id file = open_with_library();
    const Id dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    const Id space(H5Dget_space(dataset));
    std::vector<hsize_t> dims(static_cast<std::size_t>(H5Sget_simple_extent_ndims(space)));
    check(H5Sget_simple_extent_dims(space, dims.data(), nullptr));
    Tensor values = Tensor::zeros(dims, dtype);
    check(H5Dread(dataset, type_for(dtype), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.view().data()));
    return values;
}

std::unique_ptr<Container> Sample::open(bool follows_external) const {
    const auto file = File::open(path());
    const InputPtr input = Input::of(file, {std::make_shared<ChunkCache>(), follows_external});
    return format_of(*input).open(input);
}

std::string Sample::bytes() const {
    std::ostringstream content;
    content << std::ifstream(path(), std::ios::binary).rdbuf();
    return content.str();
}

void Sample::overwrite(std::int64_t offset_bytes, std::string_view bytes) const {
    std::fstream(path(), std::ios::binary | std::ios::in | std::ios::out).seekp(offset_bytes) << bytes;
}

}  // namespace loupe::test
