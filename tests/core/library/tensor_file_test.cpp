#include "core/library/tensor_file.h"

#include <QTest>

#include "core/library/apply_view.h"
#include "core/tensor/print.h"
#include "tests/core/formats/hdf5/samples.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

Tensor cube() {
    return random_bits({4, 3, 2}, DType::Int16);
}

void write_texts(hid_t object, const std::string& name, const std::vector<const char*>& texts) {
    const Id type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, H5T_VARIABLE));
    write_attribute(object, name, type, space_for({std::ssize(texts)}), static_cast<const void*>(texts.data()));
}

/// The attributes are those of HDF5's dimension scales. The last axis is a netCDF dimension without values.
void write_climate(hid_t file) {
    const Id group = create_group(file, "grid");
    const Id values = write_dataset(group, "heat", cube().view(), chunked({2, 2, 2}, {H5Z_FILTER_DEFLATE}));
    write_dataset(group, "time", Tensor::from_data_and_shape(std::vector{10, 20, 30, 40}, {4}).view());
    write_texts(write_dataset(file, "side", Tensor::zeros({2}).view()), "NAME",
                {"This is a netCDF dimension but not a netCDF variable.         2"});
    std::array<hobj_ref_t, 2> scales{};
    check(H5Rcreate(&scales[0], file, "grid/time", H5R_OBJECT, -1));
    check(H5Rcreate(&scales[1], file, "side", H5R_OBJECT, -1));
    const std::array<hvl_t, 3> lists{{{1, &scales[0]}, {0, nullptr}, {1, &scales[1]}}};
    write_attribute(values, "DIMENSION_LIST", Id(H5Tvlen_create(H5T_STD_REF_OBJ)), space_for({3}), lists.data());
    write_texts(values, "DIMENSION_LABELS", {"", "depth", nullptr});
    write_texts(values, "units", {"K"});
    check(H5Lcreate_hard(group, "heat", file, "alias", H5P_DEFAULT, H5P_DEFAULT));
}

std::string axes_text(const SourcePtr& source) {
    const auto* axes = source->extension<Axes>();
    if (axes == nullptr) return "none";
    std::string text;
    for (const auto& [name, coordinates] : axes->axes)
        text += name + (coordinates ? print_to_string(*coordinates) : "") + ";";
    return text;
}

}  // namespace

class TensorFileTest : public QObject {
    Q_OBJECT

private slots:
    void tensors_and_their_views_conform_after_the_file_object_is_gone() {
        const Sample sample(write_climate);
        const SourcePtr heat = TensorFile::open(sample.path(), 0).tensor("grid/heat");
        check_source_conformance(*heat, cube().view());
        check_source_conformance(*apply_view(heat, ".T.reshape(-1)"),
                                 cube().view().transposed().make_contiguous().view().reshape({24}));
        QCOMPARE(apply_view(heat, "abs(x.astype(float)).max(0)")->to_string(), "float64 (3, 2)");
        QCOMPARE(heat->capabilities(), Capability::Read);
    }

    void a_fortran_array_has_its_logical_order() {
        const ScratchFolder folder;
        const auto file = TensorFile::open(
            folder.write("a.npy", npy_bytes("{'descr':'|u1','fortran_order':True,'shape':(2,2)}", "\1\2\3\4")));
        QCOMPARE(print_to_string(*file.tensor()), "[[1 3]\n [2 4]]");
        QCOMPARE(file.tensor()->extension<StorageInfo>()->description, "contiguous, Fortran order");
        QCOMPARE(axes_text(file.tensor()), "none");
    }

    void the_first_of_several_npy_arrays_needs_no_name() {
        const ScratchFolder folder;
        const std::string header = "{'descr':'|u1','fortran_order':False,'shape':(2,)}";
        const auto file =
            TensorFile::open(folder.write("a.npy", npy_bytes(header, "\1\2") + npy_bytes(header, "\3\4")));
        QCOMPARE(file.list().size(), 2U);
        QCOMPARE(print_to_string(*file.tensor()), "[1 2]");
        QCOMPARE(print_to_string(*file.tensor("")), "[1 2]");
    }

    void an_enum_is_read_as_its_integer() {
        const Sample sample([](hid_t file) { write_every_type(file); });
        const auto file = TensorFile::open(sample.path());
        const auto items = file.list();
        QCOMPARE(std::ranges::find(items, "enum", &TensorFile::Item::name)->dtype_name, "int16");
        const SourcePtr colours = file.tensor("enum");
        QCOMPARE(colours->dtype(), DType::Int16);
        QCOMPARE(colours->read_all().view().to_vector<std::int16_t>(), (std::vector<std::int16_t>{-1, 256}));
        QCOMPARE(colours->extension<StorageInfo>()->dtype.name(), "enum(int16, {'BLUE': -1, 'RED': 256})");
    }

    void facts_come_from_the_file_and_pass_through_views() {
        const Sample sample(write_climate);
        const auto file = TensorFile::open(sample.path());
        QCOMPARE(file.list().size(), 4U);
        const SourcePtr view = apply_view(file.tensor("grid/heat"), "x[0]");
        QCOMPARE(view->extension<Origin>()->path.string(), sample.path());
        QCOMPARE(view->extension<Origin>()->name, "grid/heat");
        QCOMPARE(view->extension<Origin>()->format, "HDF5");
        QCOMPARE(view->extension<Attributes>()->values.at("units"), "K");
        QCOMPARE(view->extension<StorageInfo>()->id, file.tensor("alias")->extension<StorageInfo>()->id);
        QVERIFY(view->extension<StorageInfo>()->id != file.tensor("side")->extension<StorageInfo>()->id);
        QVERIFY(file.tensor("grid/time")->extension<Attributes>() == nullptr);
    }

    void axes_follow_indexing_and_transposing() {
        const Sample sample(write_climate);
        const auto file = TensorFile::open(sample.path());
        const SourcePtr heat = file.tensor("grid/heat");
        QCOMPARE(axes_text(heat), "time[10 20 30 40];depth;side;");
        QCOMPARE(axes_text(apply_view(heat, "x[::-2, None, ..., 0].transpose(2, 0, 1)")), "depth;time[40 20];;");
        QCOMPARE(axes_text(apply_view(heat, "x[1]")), "depth;side;");
        QCOMPARE(axes_text(apply_view(heat, "x.reshape(3, 4, 2)")), "none");
        QCOMPARE(axes_text(file.tensor("side")), "none");
    }

    void mistakes_are_named() {
        const Sample sample(write_climate);
        const auto file = TensorFile::open(sample.path());
        QVERIFY(fails_with(ErrorKind::NotFound, "a.h5: there is no tensor named 'cold'", [&] { file.tensor("cold"); }));
        QVERIFY(fails_with(ErrorKind::InvalidArgument, "name one of 'alias'", [&] { file.tensor(); }));
        QVERIFY(fails_with(ErrorKind::NotFound, "b.h5", [&] { TensorFile::open(sample.path("b.h5")); }));
        const auto failure = failure_of([&] { apply_view(file.tensor("alias"), "x[0, 7]"); });
        QCOMPARE(failure.value().span().value().offset, 5U);
    }
};

QTEST_APPLESS_MAIN(TensorFileTest)
#include "tensor_file_test.moc"
