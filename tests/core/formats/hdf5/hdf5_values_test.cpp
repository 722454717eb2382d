#include <QTest>

#include <array>
#include <fstream>

#include "core/source/extensions.h"
#include "tests/core/formats/hdf5/samples.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

constexpr int gzip = H5Z_FILTER_DEFLATE;
constexpr int shuffle = H5Z_FILTER_SHUFFLE;
constexpr int fletcher32 = H5Z_FILTER_FLETCHER32;

Tensor read_all(const Container& container, const std::string& name) {
    const SourcePtr source = container.open(name).storage;
    return source->read(Region::all(source->shape()));
}

Options with_fill(const Options& options, float fill) {
    return [=](hid_t creation) {
        if (options) options(creation);
        check(H5Pset_fill_value(creation, H5T_NATIVE_FLOAT, &fill));
    };
}

using Sizes = std::vector<hsize_t>;

Id slab_of(const Shape& shape, const Sizes& start, const Sizes& stride, const Sizes& count, const Sizes& block) {
    Id space = space_for(shape);
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), stride.data(), count.data(), block.data()));
    return space;
}

std::int64_t offset_of_chunk(const Sample& sample, const std::array<hsize_t, 2>& origin) {
    const Id dataset(H5Dopen2(sample.open_with_library(), "w", H5P_DEFAULT));
    haddr_t address = 0;
    unsigned mask = 0;
    hsize_t size = 0;
    check(H5Dget_chunk_info_by_coord(dataset, origin.data(), &mask, &address, &size));
    return static_cast<std::int64_t>(address);
}

}  // namespace

class Hdf5ValuesTest : public QObject {
    Q_OBJECT

private slots:
    void every_kind_of_storage_conforms() {
        const Shape chunk{4, 9, 10};
        const std::vector<std::pair<std::string, Options>> kinds{
            {"contiguous", {}},
            {"compact", [](hid_t creation) { check(H5Pset_layout(creation, H5D_COMPACT)); }},
            {"4×9×10 chunks", chunked(chunk)},
            {"4×9×10 chunks, shuffle, gzip", chunked(chunk, {shuffle, gzip})},
            {"4×9×10 chunks, shuffle, gzip, fletcher32", chunked(chunk, {shuffle, gzip, fletcher32})},
            {"4×9×10 chunks, fletcher32, shuffle, gzip", chunked(chunk, {fletcher32, shuffle, gzip})},
            {"4×9×10 chunks, gzip, shuffle", chunked(chunk, {gzip, shuffle})},
            {"4×9×10 chunks, gzip, gzip", chunked(chunk, {gzip, gzip})},
            {"4×9×10 chunks, szip", chunked(chunk, {H5Z_FILTER_SZIP})},
            {"4×9×10 chunks, nbit", chunked(chunk, {H5Z_FILTER_NBIT})},
            {"4×9×10 chunks, scale-offset", chunked(chunk, {H5Z_FILTER_SCALEOFFSET})},
            {"7×20×13 chunks, gzip", chunked({7, 20, 13}, {gzip})},
            {"4×9×10 chunks, gzip", [&](hid_t creation) {
                 chunked(chunk, {gzip})(creation);
                 check(H5Pset_chunk_opts(creation, H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS));
             }}};
        const Tensor values = random_bits({7, 20, 13}, DType::Int64, 0x13);
        for (const Sample::Settings settings : {Sample::Settings{}, {true, 1024}}) {
            const auto write = [&](hid_t file) {
                for (const auto& [text, options] : kinds) write_dataset(file, text, values.view(), options);
            };
            const Sample sample(write, settings);
            for (const auto& [text, options] : kinds) {
                const StoredTensor tensor = sample.open()->open(text);
                QCOMPARE(tensor.storage_text, text);
                check_source_conformance(*tensor.storage, values.view());
            }
        }
    }

    void every_dtype_keeps_its_bits_in_both_byte_orders() {
        for (const DType dtype : DType::numeric()) {
            if (dtype == DType::Float8E4M3 || dtype == DType::Float8E8M0Fnu) continue;  // HDF5 cannot describe these.
            if (!DType::from_name(dtype.name())) continue;
            const Tensor values = random_bits({1500}, dtype, dtype == DType::Bool ? 1 : 0xff);
            for (const bool swapped : {false, true}) {
                const Sample sample([&](hid_t file) {
                    const Id type = type_for(dtype, swapped);
                    write_values(create_dataset(file, "flat", type, {1500}), values.view());
                    write_values(
                        create_dataset(file, "packed", type, {1500}, chunked({601}, {shuffle, gzip, fletcher32})),
                        values.view());
                });
                const auto container = sample.open();
                QVERIFY2(same_bits(read_all(*container, "flat").view(), values.view()), dtype.name().c_str());
                QVERIFY2(same_bits(read_all(*container, "packed").view(), values.view()), dtype.name().c_str());
            }
        }
    }

    void other_number_types_read_as_the_nearest_dtype() {
        const Tensor values = Tensor::from_data_and_shape<std::int16_t>({-2000, 0, 5, 2047}, {4});
        const Sample sample([&](hid_t file) {
            const Id narrow(H5Tcopy(H5T_STD_I16BE));
            check(H5Tset_precision(narrow, 12));
            check(H5Tset_offset(narrow, 3));
            write_values(create_dataset(file, "narrow", narrow, {4}), values.view());
            write_values(create_dataset(file, "nbit", narrow, {4}, chunked({3}, {H5Z_FILTER_NBIT})), values.view());
        });
        for (const char* name : {"narrow", "nbit"}) {
            QVERIFY2(same_bits(read_all(*sample.open(), name).view(), values.view()), name);
        }
    }

    void every_type_of_element_reads_in_every_kind_of_storage() {
        constexpr int lzf = 32000;
        const Options compact = [](hid_t creation) { check(H5Pset_layout(creation, H5D_COMPACT)); };
        for (const Options& options : {Options(), compact, chunked({1}), chunked({2}, {gzip}), chunked({2}, {lzf})}) {
            const Sample sample([&](hid_t file) { write_every_type(file, options); });
            const auto container = sample.open();
            for (const auto& [name, text] : texts_of_every_type()) {
                const SourcePtr source = container->open(name).storage;
                QCOMPARE(QString::fromStdString(text_of(*source)), QString::fromStdString(text));
                check_source_conformance(*source, source->read_all().view());
            }
            QCOMPARE(container->open("array").storage->to_string(), "int16 (2, 2)");
            QCOMPARE(container->open("opaque").dtype_guesses, std::vector<DType>{DType::BFloat16});
        }
    }

    void many_strings_conform() {
        std::vector<std::string> texts;
        std::vector<const char*> pointers;
        for (int i = 0; i < 70 * 41; ++i)
            texts.emplace_back(i == 99 ? 3 << 20 : i % 5, static_cast<char>('a' + i % 26));
        for (const std::string& text : texts) pointers.push_back(text.c_str());
        for (const Options& options : {Options(), chunked({60, 40}, {gzip})}) {
            const Sample sample([&](hid_t file) {
                write_raw(file, "w", string_type(H5T_VARIABLE), {70, 41}, pointers.data(), options);
            });
            check_source_conformance(*sample.open()->open("w").storage,
                                     Tensor::from_data_and_shape(texts, {70, 41}).view());
        }
    }

    void a_float_that_no_dtype_holds_says_so() {
        const Sample sample([](hid_t file) {
            const Id wide(H5Tcopy(H5T_IEEE_F64LE));
            check(H5Tset_size(wide, 32));
            check(H5Tset_precision(wide, 256));
            check(H5Tset_fields(wide, 255, 240, 15, 0, 240));
            check(H5Tset_ebias(wide, 16383));
            write_values(create_dataset(file, "w", wide, {1}), Tensor::from_data_and_shape<double>({-2.5}, {1}).view());
        });
        const StoredTensor tensor = sample.open()->open("w");
        QCOMPARE(text_of(*tensor.storage), "-2.5");
        QVERIFY(tensor.warning.starts_with("float256 values are rounded") && !tensor.read_only_reason.empty());
    }

    void virtual_datasets_read_as_the_library_reads_them() {
        const Sample sample([](hid_t file) {
            write_dataset(file, "a", random_bits({6, 8}, DType::Int16).view(), chunked({4, 4}, {gzip}));
            write_dataset(file, "b", random_bits({48}, DType::Int32).view());
        });
        std::filesystem::copy_file(sample.path(), sample.path("0.h5"));
        std::filesystem::copy_file(sample.path(), sample.path("1.h5"));
        {
            const Id file = sample.open_with_library(H5F_ACC_RDWR);
            create_dataset(
                file, "w", H5T_NATIVE_INT32, {3, 12, 16},
                with_fill(
                    [](hid_t creation) {
                        const auto map = [&](const char* source_file, const char* name, hid_t from, hid_t to) {
                            check(H5Pset_virtual(creation, to, source_file, name, from));
                        };
                        const Shape whole{3, 12, 16};
                        map("0.h5", "a", space_for({6, 8}), slab_of(whole, {0, 0, 1}, {1, 2, 2}, {1, 6, 8}, {1, 1, 1}));
                        map(".", "b", space_for({48}), slab_of(whole, {1, 1, 0}, {1, 5, 4}, {1, 2, 4}, {1, 3, 2}));
                        const Id rows = slab_of(whole, {2, 0, 0}, {1, 1, 1}, {1, 1, 1}, {1, 2, 4});
                        check(H5Sselect_hyperslab(rows, H5S_SELECT_OR, std::array<hsize_t, 3>{2, 7, 0}.data(), nullptr,
                                                  std::array<hsize_t, 3>{1, 1, 4}.data(), nullptr));
                        map("1.h5", "a", slab_of({6, 8}, {0, 1}, {2, 4}, {3, 2}, {1, 2}), rows);
                    },
                    -1));
            const Id creation(H5Pcreate(H5P_DATASET_CREATE));
            const std::array<hsize_t, 2> sizes{0, H5S_UNLIMITED};
            const Id growing(H5Screate_simple(1, &sizes[0], &sizes[1]));
            const std::array<hsize_t, 4> slab{1, 50, H5S_UNLIMITED, 48};
            check(H5Sselect_hyperslab(growing, H5S_SELECT_SET, &slab[0], &slab[1], &slab[2], &slab[3]));
            check(H5Pset_virtual(creation, growing, "%b.h5", "b", space_for({48})));
            const Id series(H5Dcreate2(file, "series", H5T_NATIVE_INT32, growing, H5P_DEFAULT, creation, H5P_DEFAULT));
        }
        for (const char* name : {"w", "series"}) {
            const StoredTensor tensor = sample.open()->open(name);
            check_source_conformance(*tensor.storage, sample.reference(name, DType::Int32).view());
            QVERIFY(tensor.warning.empty() && !tensor.read_only_reason.empty());
        }
        QVERIFY(entries_by_name(*sample.open()).at("series").shape == Shape{99});

        std::filesystem::remove(sample.path("1.h5"));
        const StoredTensor tensor = sample.open()->open("w");
        QVERIFY(tensor.warning.starts_with("its source 1.h5::a is missing"));
        std::vector<bool> lacking;
        for (const int value : sample.reference("w", DType::Int32).view().to_vector<int>())
            lacking.push_back(value == -1);
        QCOMPARE(std::ranges::count(lacking, false), 2 * 48);
        check_source_conformance(*tensor.storage->extension<SparseStorage>()->unwritten_mask(),
                                 Tensor::from_data_and_shape(lacking, {3, 12, 16}).view());
    }

    void external_storage_conforms() {
        const Tensor values = random_bits({30, 7}, DType::Int32);
        const Sample sample([](hid_t file) {
            create_dataset(file, "w", type_for(DType::Int32, true), {30, 7}, [](hid_t creation) {
                check(H5Pset_external(creation, "first.bin", 3, 101));
                check(H5Pset_external(creation, "/moved/from/here/second.bin", 0, H5F_UNLIMITED));
            });
        });
        const std::string bytes = bytes_of(values.view(), true);
        std::ofstream(sample.path("first.bin"), std::ios::binary) << "xyz" << bytes.substr(0, 101) << "more";
        QVERIFY(fails_with(ErrorKind::BadFile, "'second.bin' is missing", [&] { sample.open()->open("w"); }));
        std::ofstream(sample.path("second.bin"), std::ios::binary) << bytes.substr(101);
        const StoredTensor tensor = sample.open()->open("w");
        check_source_conformance(*tensor.storage, values.view());
        QVERIFY(tensor.warning.empty() && !tensor.read_only_reason.empty());
        std::filesystem::resize_file(sample.path("second.bin"), 9);
        QVERIFY(sample.open()->open("w").warning.find("too short") != std::string::npos);
    }

    void scalars_and_empty_datasets_conform() {
        for (const Shape& shape : {Shape{}, Shape{0}, Shape{3, 0, 2}}) {
            const Tensor values = random_bits(shape, DType::Float32);
            const Sample sample([&](hid_t file) {
                write_dataset(file, "w", values.view());
                write_dataset(file, "compact", values.view(), [](hid_t list) { H5Pset_layout(list, H5D_COMPACT); });
            });
            check_source_conformance(*sample.open()->open("w").storage, values.view());
            check_source_conformance(*sample.open()->open("compact").storage, values.view());
        }
    }

    void what_was_never_written_reads_as_the_fill_value() {
        const Tensor part = random_bits({3, 5}, DType::Float32);
        const std::vector<Options> kinds{chunked({4, 4}), chunked({4, 4}, {gzip}), chunked({4, 4}, {H5Z_FILTER_SZIP})};
        for (const Sample::Settings settings : {Sample::Settings{false, 512}, {true, 0}}) {
            for (const Options& kind : kinds) {
                const auto write = [&](hid_t file) {
                    const Id type = type_for(DType::Float32, true);
                    write_values(create_dataset(file, "part", type, {90, 90}, with_fill(kind, 7)), part.view(), {8, 2});
                    create_dataset(file, "no chunks", type, {90, 90}, with_fill(kind, 7));
                    create_dataset(file, "contiguous", type, {90, 90}, with_fill({}, 7));
                };
                const Sample sample(write, settings);
                for (const std::string name : {"part", "no chunks", "contiguous"}) {
                    Tensor mask = Tensor::zeros({90, 90}, DType::Bool);
                    mask.view().fill(true);
                    if (name == "part") mask.view().slice({Range{8, 4, 1}, Range{0, 8, 1}}).fill(false);
                    const SourcePtr source = sample.open()->open(name).storage;
                    check_source_conformance(*source, sample.reference(name, DType::Float32).view());
                    check_source_conformance(*source->extension<SparseStorage>()->unwritten_mask(), mask.view());
                }
            }
        }
    }

    void a_trillion_elements_can_be_sampled() {
        const Sample sample([](hid_t file) {
            const Id dataset =
                create_dataset(file, "w", H5T_NATIVE_FLOAT, {1'000'000, 1'000'000}, with_fill(chunked({256, 256}), 7));
            write_values(dataset, Tensor::from_data_and_shape<float>({3}, {1, 1}).view(), {999'999, 999'999 - 7800});
        });
        const SourcePtr source = sample.open()->open("w").storage;
        const Range samples{999'999 - 127 * 7800, 128, 7800};
        const auto values = source->read({samples, samples}).view().to_vector<float>();
        QCOMPARE(std::ranges::count(values, 7), 128 * 128 - 1);
        QCOMPARE(values[128 * 128 - 2], 3);
    }

    void a_large_chunk_without_filters_is_read_in_parts() {
        const Tensor values = random_bits({3, 700, 450}, DType::Int32);
        const Sample sample([&](hid_t file) { write_dataset(file, "w", values.view(), chunked({2, 690, 400})); });
        QCOMPARE(sample.open()->open("w").storage->chunk_shape(), Shape({1, 345, 400}));
        QVERIFY(same_bits(read_all(*sample.open(), "w").view(), values.view()));
    }

    void a_chunk_may_skip_filters() {
        const Tensor values = random_bits({8}, DType::Int32);
        const Sample sample([&](hid_t file) {
            const Id dataset = create_dataset(file, "w", H5T_NATIVE_INT32, {8}, chunked({8}, {shuffle, gzip}));
            const hsize_t origin = 0;
            check(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0b11, &origin, 32, values.view().data()));
        });
        QVERIFY(same_bits(read_all(*sample.open(), "w").view(), values.view()));
    }

    void a_damaged_chunk_is_named_and_the_others_still_read() {
        const Tensor values = random_bits({8, 8}, DType::Int32, 0x03);
        for (const int filter : {gzip, fletcher32}) {
            const Sample sample([&](hid_t file) {
                write_dataset(file, "w", values.view(), chunked({4, 4}, {filter}));
            });
            sample.overwrite(offset_of_chunk(sample, {4, 0}) + 9, "broken");
            const SourcePtr source = sample.open()->open("w").storage;
            QVERIFY(
                fails_with(ErrorKind::BadFile, sample.path() + ": w: the chunk [4:8, 0:4] cannot be read: its ", [&] {
                    source->read(Region::all({8, 8}));
                }));
            const Region sound{{0, 8, 1}, {4, 4, 1}};
            QVERIFY(source->read(sound).view().compare(values.view().slice(sound)));
        }
    }

    void a_damaged_chunk_index_is_not_taken_for_unwritten_chunks() {
        const Tensor values = random_bits({8, 8}, DType::Int32);
        const Sample sample([&](hid_t file) { write_dataset(file, "w", values.view(), chunked({4, 4})); }, {true});
        sample.overwrite(static_cast<std::int64_t>(sample.bytes().find("FADB")), "XXXX");
        QVERIFY(fails_with(ErrorKind::BadFile, sample.path() + ": w: ", [&] { read_all(*sample.open(), "w"); }));
    }

    void a_truncated_file_is_named() {
        const Tensor values = random_bits({64, 64}, DType::Int32);
        const Sample sample([&](hid_t file) { write_dataset(file, "w", values.view(), chunked({32, 32}, {gzip})); });
        const SourcePtr opened_before = sample.open()->open("w").storage;
        const auto size = std::filesystem::file_size(sample.path());
        std::filesystem::resize_file(sample.path(), size - 200);
        QVERIFY(fails_with(ErrorKind::BadFile, "truncated", [&] { sample.open(); }));
        QVERIFY(fails_with(ErrorKind::BadFile, "the chunk [32:64, 32:64]", [&] {
            opened_before->read(Region::all({64, 64}));
        }));
        for (const unsigned length : {600U, 60U, 20U, 9U}) {
            std::filesystem::resize_file(sample.path(), length);
            QVERIFY(fails_with(ErrorKind::BadFile, sample.path(), [&] { sample.open(); }));
        }
    }

    void a_file_that_its_writer_holds_can_be_read() {
        const Tensor values = random_bits({20}, DType::Int32);
        for (const bool newest_format : {false, true}) {
            const Sample sample;
            const Id file = sample.create({newest_format});
            write_dataset(file, "w", values.view(), chunked({8}, {gzip}));
            check(H5Fflush(file, H5F_SCOPE_GLOBAL));
            QVERIFY(same_bits(read_all(*sample.open(), "w").view(), values.view()));
            if (newest_format) QVERIFY(sample.open()->open("w").read_only_reason.starts_with("a program has the file"));
        }
    }

    void a_dataset_that_grows_after_the_file_was_opened_can_be_read() {
        const Sample sample;
        const Id file = sample.create({true});
        const std::array<hsize_t, 3> sizes{0, H5S_UNLIMITED, 4000};
        const Id creation(H5Pcreate(H5P_DATASET_CREATE));
        chunked({500}, {gzip})(creation);
        const Id dataset(H5Dcreate2(file, "w", H5T_NATIVE_INT32, Id(H5Screate_simple(1, &sizes[0], &sizes[1])),
                                    H5P_DEFAULT, creation, H5P_DEFAULT));
        check(H5Fstart_swmr_write(file));
        const auto container = sample.open();
        const Tensor values = random_bits({4000}, DType::Int32);
        check(H5Dset_extent(dataset, &sizes[2]));
        write_values(dataset, values.view());
        check(H5Dflush(dataset));
        QVERIFY(same_bits(read_all(*container, "w").view(), values.view()));
    }

    void a_reader_locks_out_no_writer() {
        const Sample sample([](hid_t file) { write_dataset(file, "w", random_bits({4}, DType::Int8).view()); });
        const auto reader = sample.open();
        QVERIFY(!failure_of([&] { sample.open_with_library(H5F_ACC_RDWR); }));
    }
};

QTEST_APPLESS_MAIN(Hdf5ValuesTest)
#include "hdf5_values_test.moc"
