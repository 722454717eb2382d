#ifdef __unix__
#include <sys/resource.h>
#endif

#include <QScopeGuard>
#include <QTest>

#include "core/document/document.h"
#include "core/io/save/save.h"
#include "core/source/chunk_cache.h"
#include "core/source/extensions.h"
#include "tests/core/formats/hdf5/saving.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"

using namespace loupe;
using namespace loupe::test;

namespace {

constexpr int gzip = H5Z_FILTER_DEFLATE;
constexpr int shuffle = H5Z_FILTER_SHUFFLE;

/// Another source with one region filled.
class Filled final : public Source {
public:
    Filled(SourcePtr base, Region region, const Scalar& value)
        : base_(std::move(base)), region_(std::move(region)), value_(value) {}

    const Shape& shape() const override { return base_->shape(); }
    DType dtype() const override { return base_->dtype(); }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        base_->read(region, destination, stop);
        if (const auto common = positions_in_common(region, region_)) destination.slice(*common).fill(value_);
    }

    SourcePtr base_;
    Region region_;
    Scalar value_;
};

StorageChange fill(const Container& container, const std::string& name, const Region& region, const Scalar& value) {
    return {name, std::make_shared<Filled>(container.open(name).storage, region, value),
            [region](const Region& other) { return positions_in_common(other, region).has_value(); }};
}

std::vector<std::pair<std::string, Options>> writable_kinds() {
    const Shape chunk{8, 40};
    return {{"contiguous", {}},
            {"compact", [](hid_t creation) { check(H5Pset_layout(creation, H5D_COMPACT)); }},
            {"plain", chunked(chunk)},
            {"gzip", chunked(chunk, {shuffle, gzip, H5Z_FILTER_FLETCHER32})},
            {"one chunk", chunked({21, 50}, {gzip})},
            {"szip", chunked(chunk, {H5Z_FILTER_SZIP})},
            {"scale-offset", chunked(chunk, {H5Z_FILTER_SCALEOFFSET})}};
}

}  // namespace

class Hdf5SaveTest : public QObject {
    Q_OBJECT

private slots:
    void a_save_changes_the_edited_values_and_nothing_else() {
        const Region edit{{3, 6, 3}, {38, 12, 1}};
        const Tensor before = random_bits({21, 50}, DType::Int32, 0x17);
        Tensor after = before.view().make_contiguous();
        after.view().slice(edit).fill(258);
        for (const bool newest_format : {false, true}) {
            const auto write = [&](hid_t file) {
                for (const auto& [name, options] : writable_kinds()) {
                    // Scale-offset is only for the machine's byte order in some versions of the library.
                    const Id type = type_for(DType::Int32, name != "scale-offset");
                    const Id dataset = create_dataset(file, name, type, {21, 50}, options);
                    write_values(dataset, before.view());
                    write_attribute(dataset, "note", H5T_NATIVE_UINT8, space_for({}), "*");
                }
                write_dataset(file, "other", before.view(), chunked({5, 5}, {gzip}));
                check(H5Lcreate_soft("/gzip", file, "alias", H5P_DEFAULT, H5P_DEFAULT));
            };
            const Sample sample(write, {newest_format, 512});
            sample.overwrite(0, "the user block");
            const auto old = sample.open();
            std::vector<StorageChange> changes;
            for (const auto& [name, options] : writable_kinds()) changes.push_back(fill(*old, name, edit, 258));
            save(sample, *old, changes);

            const auto saved = sample.open();
            const Region all = Region::all({21, 50});
            for (const auto& [name, options] : writable_kinds()) {
                QVERIFY2(same_bits(sample.reference(name, DType::Int32).view(), after.view()), name.c_str());
                QVERIFY(same_bits(saved->open(name).storage->read(all).view(), after.view()));
                QVERIFY(same_bits(old->open(name).storage->read(all).view(), before.view()));
                QCOMPARE(saved->open(name).storage_id, old->open(name).storage_id);
                QCOMPARE(saved->open(name).storage_text, old->open(name).storage_text);
                QCOMPARE(saved->open(name).read_only_reason, "");
                QCOMPARE(saved->attributes(name).at(0).value, "42");
            }
            QVERIFY(same_bits(sample.reference("alias", DType::Int32).view(), after.view()));
            QVERIFY(same_bits(sample.reference("other", DType::Int32).view(), before.view()));
            QVERIFY(sample.bytes().starts_with("the user block"));
        }
    }

    void every_bit_of_the_neighbours_stays() {
        for (const DType dtype : {DType::Bool, DType::Float8E5M2, DType::Float16, DType::Float64, DType::Complex128}) {
            Tensor values = random_bits({1000}, dtype);
            const Sample sample([&](hid_t file) {
                write_dataset(file, "w", values.view(), chunked({777}, {shuffle, gzip}));
            });
            const auto container = sample.open();
            save(sample, *container, {fill(*container, "w", {{5, 1, 1}}, 1)});
            values.view().slice({5}).fill(1);
            QVERIFY2(same_bits(sample.reference("w", dtype).view(), values.view()), dtype.name().c_str());
        }
    }

    void one_edit_in_a_trillion_elements_writes_one_chunk() {
        const Sample sample([](hid_t file) {
            create_dataset(file, "w", H5T_NATIVE_FLOAT, {1'000'000, 1'000'000}, chunked({256, 256}, {gzip}));
        });
        const auto container = sample.open();
        save(sample, *container, {fill(*container, "w", Region::element({999'999, 256}), 5)});
        const SourcePtr source = sample.open()->open("w").storage;
        const Region around{{999'999, 1, 1}, {255, 3, 1}};
        QCOMPARE(source->read(around).view().to_vector<int>(), std::vector({0, 5, 0}));
        const SourcePtr mask = source->extension<SparseStorage>()->unwritten_mask();
        QCOMPARE(mask->read(around).view().to_vector<int>(), std::vector({1, 0, 0}));
        QVERIFY(sample.bytes().size() < 10'000);
    }

    void a_fill_that_the_disk_cannot_hold_is_refused_before_it_is_written() {
        const Shape shape{std::int64_t{1} << 30, std::int64_t{1} << 30};
        const Sample sample([&](hid_t file) {
            create_dataset(file, "w", H5T_NATIVE_FLOAT, shape, chunked({16384, 16384}));
        });
        const auto container = sample.open();
        QVERIFY(fails_with(ErrorKind::Io, "the disk is too full",
                           [&] { save(sample, *container, {fill(*container, "w", Region::all(shape), 5)}); }));
        QVERIFY(sample.bytes().size() < 10'000);
    }

    void unwritten_values_and_those_beyond_the_edge_stay_the_fill_value() {
        const Sample sample([](hid_t file) {
            const int seven = 7;
            const hsize_t size = 3;
            const Id creation(H5Pcreate(H5P_DATASET_CREATE));
            check(H5Pset_fill_value(creation, H5T_NATIVE_INT, &seven));
            const Id flat(H5Dcreate2(file, "flat", H5T_STD_I32BE, space_for({3}), H5P_DEFAULT, creation, H5P_DEFAULT));
            chunked({5}, {gzip})(creation);
            const hsize_t most = H5S_UNLIMITED;
            const Id growing(H5Screate_simple(1, &size, &most));
            const Id dataset(H5Dcreate2(file, "growing", H5T_STD_I32BE, growing, H5P_DEFAULT, creation, H5P_DEFAULT));
        });
        const auto container = sample.open();
        save(sample, *container,
             {fill(*container, "growing", {{1, 1, 1}}, 2), fill(*container, "flat", {{1, 1, 1}}, 2)});
        const hsize_t size = 5;
        check(H5Dset_extent(Id(H5Dopen2(sample.open_with_library(H5F_ACC_RDWR), "growing", H5P_DEFAULT)), &size));
        QCOMPARE(sample.reference("growing", DType::Int32).view().to_vector<int>(), std::vector({7, 2, 7, 7, 7}));
        QCOMPARE(sample.reference("flat", DType::Int32).view().to_vector<int>(), std::vector({7, 2, 7}));
    }

    void a_chunk_that_skipped_a_filter_is_saved_correctly() {
        Tensor values = random_bits({8}, DType::Int32);
        const Sample sample([&](hid_t file) {
            const hsize_t origin = 0;
            check(H5Dwrite_chunk(create_dataset(file, "w", H5T_NATIVE_INT32, {8}, chunked({8}, {shuffle})), H5P_DEFAULT,
                                 1, &origin, 32, values.view().data()));
        });
        const auto container = sample.open();
        save(sample, *container, {fill(*container, "w", {{2, 1, 1}}, 9)});
        values.view().slice({2}).fill(9);
        QVERIFY(same_bits(sample.reference("w", DType::Int32).view(), values.view()));
    }

    void an_edit_that_would_be_altered_is_refused() {
        const Sample sample([](hid_t file) {
            const Id narrow(H5Tcopy(H5T_NATIVE_INT32));
            check(H5Tset_precision(narrow, 20));
            create_dataset(file, "narrow", narrow, {8});
            create_dataset(file, "rounded", H5T_NATIVE_FLOAT, {8}, [](hid_t creation) {
                chunked({4})(creation);
                check(H5Pset_scaleoffset(creation, H5Z_SO_FLOAT_DSCALE, 2));
            });
            create_dataset(file, "few bits", H5T_NATIVE_INT32, {8}, [](hid_t creation) {
                chunked({4})(creation);
                check(H5Pset_scaleoffset(creation, H5Z_SO_INT, 3));
            });
        });
        const auto container = sample.open();
        for (const char* name : {"narrow", "rounded", "few bits"}) {
            const std::string reason = container->open(name).read_only_reason;
            QVERIFY(!reason.empty());
            QVERIFY(fails_with(ErrorKind::NotImplemented, reason, [&] {
                save(sample, *container, {fill(*container, name, {{0, 1, 1}}, 5000)});
            }));
        }
    }

    void every_type_of_element_is_saved() {
        for (const Options& options : {Options(), chunked({2}, {gzip})}) {
            const Sample sample([&](hid_t file) { write_every_type(file, options); });
            const auto old = sample.open();
            std::vector<StorageChange> changes;
            std::map<std::string, std::string> expected;
            for (const auto& [name, text] : texts_of_every_type()) {
                const SourcePtr source = old->open(name).storage;
                const Shape& shape = source->shape();
                const Region last = Region::element(shape.unravel(shape.num_elements() - 1));
                changes.push_back(fill(*old, name, last, source->read_all().view().at(shape.unravel(0))));
                expected[name] = text_of(*changes.back().values);
                QVERIFY(expected[name] != text);
            }
            save(sample, *old, changes, {}, options != nullptr);
            const auto saved = sample.open();
            for (const auto& [name, text] : expected) QCOMPARE(text_of(*saved->open(name).storage), text);
        }
    }

    void text_that_would_read_differently_is_refused() {
        const Sample sample([](hid_t file) { write_every_type(file); });
        const auto container = sample.open();
        const std::string before = sample.bytes();
        for (const auto& [name, text] : std::map<std::string, std::string>{
                 {"padded", "a "}, {"str", std::string("a\0b", 3)}, {"references", "/nowhere"}}) {
            const Scalar value = Scalar::from_text(text, container->open(name).storage->dtype());
            const StorageChange change = fill(*container, name, {{0, 1, 1}}, value);
            QVERIFY(fails_with(ErrorKind::InvalidArgument, name, [&] { save(sample, *container, {change}); }));
        }
        QVERIFY(sample.bytes() == before);
    }

    void a_save_can_be_cancelled() {
        const Sample sample(
            [](hid_t file) { create_dataset(file, "w", H5T_NATIVE_INT, {4000}, chunked({2}, {gzip})); });
        const auto container = sample.open();
        Progress progress;
        StorageChange change = fill(*container, "w", {{0, 4000, 1}}, 1);
        change.touches = [&](const Region& region) {
            if (region == Region{{3998, 2, 1}}) progress.cancel();
            return true;
        };
        QVERIFY(fails_with(ErrorKind::Cancelled, "", [&] {
            container->save({{change}}, *begin_save(sample.path(), sample.path(), "sample", progress), progress);
        }));
        QVERIFY(progress.fraction() < 0.5);
    }

#ifdef __unix__
    void a_write_that_fails_at_any_point_is_an_error() {
        for (const bool newest_format : {false, true}) {
            for (const int filter : {gzip, H5Z_FILTER_SZIP}) {
                const auto write = [&](hid_t file) {
                    create_dataset(file, "w", H5T_NATIVE_INT, {3000}, chunked({16}, {filter}));
                    create_dataset(file, "flat", H5T_NATIVE_INT, {500});
                };
                const Sample sample(write, {newest_format});
                const auto container = sample.open();
                const std::vector changes{fill(*container, "flat", {{0, 1, 1}}, 1),
                                          fill(*container, "w", {{0, 3000, 1}}, 1)};
                rlimit usual{};
                getrlimit(RLIMIT_FSIZE, &usual);
                int failures = 0;
                for (rlimit limit{sample.bytes().size(), usual.rlim_max};; limit.rlim_cur += 509, ++failures) {
                    const auto failure = failure_of([&] {
                        const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_FSIZE, &usual); });
                        setrlimit(RLIMIT_FSIZE, &limit);
                        save(sample, *container, changes);
                    });
                    if (!failure) break;
                    QVERIFY2(failure->kind() == ErrorKind::Io, failure->what());
                    QVERIFY(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE) <= 1);
                }
                QVERIFY(failures > 5);
                QCOMPARE(sample.reference("w", DType::Int32).view().to_vector<int>(), std::vector(3000, 1));
            }
        }
    }
#endif

    void a_mask_writes_only_the_chunks_that_it_changes() {
        const Sample sample([](hid_t file) {
            const Id dataset =
                create_dataset(file, "w", H5T_NATIVE_INT, {1'000'000, 1'000'000}, chunked({256, 256}, {gzip}));
            write_values(dataset, Tensor::from_data_and_shape<int>({-3, 4}, {1, 2}).view(), {500'000, 255});
        });
        const auto document = Document::open(sample.path(), std::make_shared<ChunkCache>());
        const auto patched_by = [&](const char* statement) {
            document->apply({Step::Kind::Statement, "w", statement});
            Progress progress;
            document->save({.patches = true}, progress);
            return sample.open()->open("w").storage->read({{500'000, 1, 1}, {254, 3, 1}}).view().to_vector<int>();
        };
        const std::string before = sample.bytes();
        QCOMPARE(patched_by("x[x > 4] = 9"), std::vector({0, -3, 4}));
        QVERIFY(sample.bytes() == before);
        QCOMPARE(patched_by("x[x < 0] = 7"), std::vector({0, 7, 4}));
        QCOMPARE(patched_by("x *= 2"), std::vector({0, 14, 8}));
        QCOMPARE(patched_by("x[499712:500224, :1024] += 1"), std::vector({1, 15, 9}));
        QVERIFY(sample.bytes().size() < 30'000);
    }

    void a_document_saves_again_and_again() {
        const Sample sample([](hid_t file) { create_dataset(file, "w", H5T_NATIVE_INT, {6}, chunked({4}, {gzip})); });
        const auto document = Document::open(sample.path(), std::make_shared<ChunkCache>());
        for (int value = 1; value < 4; ++value) {
            const OpenTensor tensor = document->open_tensor("w");
            tensor.fill(tensor.map, value);
            Progress progress;
            document->save(progress);
            const SourcePtr stored = document->container()->open("w").storage;
            QCOMPARE(stored->read({{0, 6, 1}}).view().to_vector<int>(), std::vector(6, value));
        }
    }
};

QTEST_APPLESS_MAIN(Hdf5SaveTest)
#include "hdf5_save_test.moc"
