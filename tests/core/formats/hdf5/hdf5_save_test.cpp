#ifdef __unix__
#include <sys/resource.h>
#endif

#include <QScopeGuard>
#include <QTest>

#include "core/document/document.h"
#include "core/document/export.h"
#include "core/formats/exporter.h"
#include "core/formats/hdf5/hdf5.h"
#include "core/io/save/save.h"
#include "core/source/chunk_cache.h"
#include "core/source/extensions.h"
#include "core/source/memory_source.h"
#include "tests/core/formats/hdf5/samples.h"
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

void save(const Sample& sample, const Container& container, const std::vector<StorageChange>& changes,
          const std::vector<StructureEdit>& edits = {}, bool in_place = false) {
    Progress progress;
    const auto transaction = in_place ? begin_patch(sample.path(), "sample", progress)
                                      : begin_save(sample.path(), sample.path(), "sample", progress);
    container.save({changes, edits}, *transaction, progress);
    transaction->commit();
    QCOMPARE(progress.fraction(), 1.0);
}

SourcePtr source_of(Tensor values) {
    return std::make_shared<MemorySource>(std::move(values));
}

SourcePtr text_source(const std::string& text) {
    return source_of(Tensor::from_data_and_shape(std::vector{text}, Shape{}));
}

/// "w" of 2×3 with the scale "x" on its second axis.
void write_with_scale(hid_t file) {
    const Id values = write_dataset(file, "w", random_bits({2, 3}, DType::Int32).view(), chunked({1, 3}, {gzip}));
    const Id scale = write_dataset(file, "x", Tensor::from_data_and_shape<int>({4, 5, 6}, {3}).view());
    write_attribute(scale, "units", string_type(1), space_for({}), "m");
    hobj_ref_t reference = 0;
    check(H5Rcreate(&reference, file, "x", H5R_OBJECT, -1));
    const std::array<hvl_t, 2> lists{{{0, nullptr}, {1, &reference}}};
    write_attribute(values, "DIMENSION_LIST", Id(H5Tvlen_create(H5T_STD_REF_OBJ)), space_for({2}), lists.data());
    std::array<hobj_ref_t, 2> user{0, 1};
    check(H5Rcreate(user.data(), file, "w", H5R_OBJECT, -1));
    const Id type(H5Tcreate(H5T_COMPOUND, sizeof user));
    check(H5Tinsert(type, "dataset", 0, H5T_STD_REF_OBJ));
    check(H5Tinsert(type, "dimension", sizeof reference, H5T_NATIVE_UINT64));
    write_attribute(scale, "REFERENCE_LIST", type, space_for({1}), user.data());
}

std::string second_axis_of(const Container& container, const std::string& name) {
    const AxisInfo axis = container.axes(name).at(1);
    return axis.name + " " + axis.units + " " + (axis.coordinates ? text_of(*axis.coordinates) : "none");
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

/// The one dataset that a dimension scale refers back to. Containers hide that attribute.
std::string user_of_scale(const Sample& sample, const char* scale) {
    const Id file = sample.open_with_library();
    const Id users(H5Aopen_by_name(file, scale, "REFERENCE_LIST", H5P_DEFAULT, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Id(H5Aget_space(users))) != 1) return "";
    const Id type(H5Tcreate(H5T_COMPOUND, sizeof(hobj_ref_t)));
    check(H5Tinsert(type, "dataset", 0, H5T_STD_REF_OBJ));
    hobj_ref_t user = 0;
    check(H5Aread(users, type, &user));
    std::array<char, 64> name{};
    H5Rget_name(file, H5R_OBJECT, &user, name.data(), name.size());
    return name.data();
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

    void the_structure_can_be_edited() {
        using Kind = StructureEdit::Kind;
        for (const bool in_place : {false, true}) {
            const Sample sample(write_with_scale, {in_place, 512});
            const auto old = sample.open();
            const SourcePtr texts = source_of(Tensor::from_data_and_shape(std::vector<std::string>{"a", "ß"}, {2}));
            const Tensor halves = random_bits({2, 3}, DType::Float16);
            save(sample, *old, {},
                 {{Kind::Add, "new/deep/copy", "", old->open("w").storage},
                  {Kind::Add, "texts", "", texts},
                  {Kind::Rename, "new", "größe/old"},
                  {Kind::Replace, "w", "", source_of(halves.view().make_contiguous())},
                  {Kind::Replace, "x", "", source_of(Tensor::from_data_and_shape<double>({7, 8, 9}, {3}))},
                  {Kind::SetAttribute, "x", "units", text_source("km")},
                  {Kind::SetAttribute, "", "kept", texts},
                  {Kind::SetAttribute, "", "dropped", texts},
                  {Kind::RemoveAttribute, "", "dropped"}},
                 in_place);
            const auto saved = sample.open();
            const Tensor copy = sample.reference("größe/old/deep/copy", DType::Int32);
            QVERIFY(same_bits(copy.view(), random_bits({2, 3}, DType::Int32).view()));
            QVERIFY(same_bits(sample.reference("w", DType::Float16).view(), halves.view()));
            QCOMPARE(saved->open("w").storage_text, "1×3 chunks, shuffle, gzip");
            QCOMPARE(text_of(*saved->open("texts").storage), "'a' 'ß'");
            QCOMPARE(second_axis_of(*saved, "w"), "x km 7.0 8.0 9.0");
            QCOMPARE(user_of_scale(sample, "x"), "/w");
            QCOMPARE(saved->attributes("").size(), 1U);

            QVERIFY(fails_with(ErrorKind::InvalidArgument, "into itself", [&] {
                save(sample, *saved, {}, {{Kind::Rename, "größe", "größe/old/in"}});
            }));
            QVERIFY(!saved->obstacle({Kind::Rename, "w", "a//b"}).empty());
            QVERIFY(!saved->obstacle({Kind::Add, "q", "", source_of(Tensor::zeros({1}, DType::Int4))}).empty());
            save(sample, *saved, {}, {{Kind::Remove, "x"}, {Kind::Remove, "größe"}, {Kind::Add, "e", "", texts}});
            QCOMPARE(entries_by_name(*sample.open()).size(), 3U);
            QVERIFY(sample.open()->attributes("w").empty());
        }
    }

    void an_export_keeps_values_attributes_and_axes() {
        const Sample sample([](hid_t file) {
            write_every_type(file);
            write_with_scale(file);
            write_dataset(file, "g/bfloat16", random_bits({5}, DType::BFloat16).view());
            write_dataset(file, "g/float8", random_bits({5}, DType::Float8E4M3Fn, 0x77).view());
        });
        const auto document = Document::open(sample.path(), std::make_shared<ChunkCache>());
        Progress progress;
        const std::vector<std::string> notes = export_document(*document, {sample.path("b.h5")}, progress);
        QCOMPARE(notes.size(), 2U);
        QVERIFY(notes.back().ends_with("references are exported as text: the paths that they lead to"));
        const auto exported = open_container(sample.path("b.h5"));
        for (const auto& [name, text] : texts_of_every_type()) QCOMPARE(text_of(*exported->open(name).storage), text);
        QCOMPARE(second_axis_of(*exported, "w"), "x m 4 5 6");
        QCOMPARE(exported->open("g/bfloat16").storage->dtype(), DType::BFloat16);
        QCOMPARE(exported->open("g/float8").storage->dtype(), DType::Float32);
    }

    void an_export_renames_what_hdf5_cannot_name() {
        const Sample sample;
        Progress progress;
        const auto output = begin_export(sample.path(), false, progress);
        std::vector<std::string> notes;
        Export job{
            .output = *output, .progress = progress, .note = [&](const std::string& note) { notes.push_back(note); }};
        for (const std::string name : {"a", "a//b", "a/b", "."})
            job.tensors.push_back({name, text_source(name), DType::String});
        hdf5_format().exporter->write(job);
        output->commit();
        QCOMPARE(notes.size(), 3U);
        for (const auto& [name, text] :
             std::map<std::string, std::string>{{"a_", "'a'"}, {"a/b_", "'a//b'"}, {"a/b", "'a/b'"}, {"data", "'.'"}}) {
            QCOMPARE(text_of(*sample.open()->open(name).storage), text);
        }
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

    void soft_links_follow_a_rename() {
        using Kind = StructureEdit::Kind;
        const Sample sample([](hid_t file) {
            write_dataset(create_group(file, "g"), "w", Tensor::from_data_and_shape<int>({4, 5}, {2}).view());
            for (const auto& [name, target] : {std::pair{"whole", "/g/w"},
                                               {"g/near", "w"},
                                               {"g/leaves", "./near"},
                                               {"alias", "g"},
                                               {"through", "alias/w"}})
                check(H5Lcreate_soft(target, file, name, H5P_DEFAULT, H5P_DEFAULT));
        });
        save(sample, *sample.open(), {},
             {{Kind::Rename, "g/leaves", "left"}, {Kind::Rename, "g/w", "g/v"}, {Kind::Rename, "g", "h/i"}});
        for (const char* name : {"whole", "h/i/near", "left", "alias/v", "through"})
            QCOMPARE(sample.reference(name, DType::Int32).view().to_vector<int>(), std::vector({4, 5}));
    }

    void an_edit_that_would_strand_what_leads_to_a_dataset_is_refused() {
        using Kind = StructureEdit::Kind;
        const Tensor values = Tensor::from_data_and_shape<int>({4, 5}, {2});
        const Sample sample([&](hid_t file) {
            for (const char* name : {"linked", "listed", "noted", "source"}) write_dataset(file, name, values.view());
            check(H5Lcreate_hard(file, "linked", file, "twin", H5P_DEFAULT, H5P_DEFAULT));
            hobj_ref_t reference = 0;
            check(H5Rcreate(&reference, file, "listed", H5R_OBJECT, -1));
            const Id list = write_raw(file, "list", H5T_STD_REF_OBJ, {1}, &reference);
            check(H5Rcreate(&reference, file, "noted", H5R_OBJECT, -1));
            write_attribute(list, "note", H5T_STD_REF_OBJ, space_for({}), &reference);
            create_dataset(file, "virtual", H5T_NATIVE_INT, {2}, [](hid_t creation) {
                check(H5Pset_virtual(creation, space_for({2}), ".", "source", space_for({2})));
            });
        });
        const auto old = sample.open();
        const auto replace = [&](const char* name) {
            return StructureEdit{Kind::Replace, name, "", text_source("new")};
        };
        const auto is_refused = [&](const StructureEdit& edit, const char* cause) {
            return fails_with(ErrorKind::NotImplemented, cause, [&] { save(sample, *old, {}, {edit}); });
        };
        QVERIFY(is_refused(replace("linked"), "'twin'"));
        QVERIFY(is_refused(replace("listed"), "'list' refers to it"));
        QVERIFY(is_refused(replace("noted"), "the attribute 'note' of '/list' refers to it"));
        QVERIFY(is_refused(replace("list"), "would become text"));
        QVERIFY(is_refused({Kind::Rename, "source", "other"}, "the virtual dataset 'virtual'"));
        save(sample, *old, {}, {{Kind::Remove, "twin"}, replace("linked"), {Kind::Remove, "list"}, replace("listed")});
        QCOMPARE(text_of(*sample.open()->open("listed").storage), "'new'");
    }

    void a_duplicate_is_attached_to_the_scales_of_its_original() {
        const Sample sample(write_with_scale);
        const auto document = Document::open(sample.path(), std::make_shared<ChunkCache>());
        document->apply({Step::Kind::Duplicate, "w", "copy"});
        document->apply({Step::Kind::Delete, "w"});
        Progress progress;
        document->save(progress);
        QCOMPARE(second_axis_of(*sample.open(), "copy"), "x m 4 5 6");
        QCOMPARE(user_of_scale(sample, "x"), "/copy");
    }

    void the_old_values_of_a_replaced_dataset_cannot_be_edited_through_a_link() {
        const Sample sample([](hid_t file) {
            write_with_scale(file);
            check(H5Lcreate_soft("/w", file, "link", H5P_DEFAULT, H5P_DEFAULT));
        });
        const auto document = Document::open(sample.path(), std::make_shared<ChunkCache>());
        document->apply({Step::Kind::Statement, "w", "x = x.T"});
        QVERIFY(fails_with(ErrorKind::InvalidArgument, "another name of 'w'", [&] {
            document->apply({Step::Kind::Statement, "link", "x[0] = 1"});
        }));
    }

    void a_netcdf_dimension_stays_while_it_is_used() {
        using Kind = StructureEdit::Kind;
        const Sample sample([](hid_t file) {
            write_with_scale(file);
            const int number = 0;
            write_attribute(Id(H5Dopen2(file, "x", H5P_DEFAULT)), "_Netcdf4Dimid", H5T_NATIVE_INT, space_for({}),
                            &number);
        });
        const auto old = sample.open();
        for (const Kind kind : {Kind::Remove, Kind::Replace}) {
            QVERIFY(fails_with(ErrorKind::NotImplemented, "a netCDF dimension of 'w'", [&] {
                save(sample, *old, {}, {{kind, "x", "", text_source("new")}});
            }));
        }
        save(sample, *old, {}, {{Kind::Remove, "w"}, {Kind::Remove, "x"}});
        QVERIFY(entries_by_name(*sample.open()).empty());
    }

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
