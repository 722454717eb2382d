#include "core/document/python_snippet.h"

#include <QTest>

#include "core/formats/hdf5/hdf5.h"
#include "core/formats/python_loader.h"
#include "core/source/chunk_cache.h"
#include "core/view/view_source.h"
#include "tests/core/formats/hdf5/samples.h"
#include "tests/support/counting_source.h"
#include "tests/support/dense_view.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

class PythonSnippetTest : public QObject {
    Q_OBJECT

    std::shared_ptr<Document> open(std::string_view name, const std::string& bytes) const {
        return Document::open(folder_.write(name, bytes), std::make_shared<ChunkCache>(1 << 20));
    }

    /// A float32 tensor of the shape (4, 6, 5).
    std::shared_ptr<Document> open_npy() const {
        return open("a.npy",
                    npy_bytes("{'descr': '<f4', 'fortran_order': False, 'shape': (4, 6, 5)}", std::string(480, '\0')));
    }

    /// With the folder left out of the path.
    std::string snippet(const Document& document, const std::string& name, std::string_view view) const {
        QString text = QString::fromStdString(python_snippet(document, name, ViewExpression::parse(view)));
        return text.remove(QString::fromStdString((folder_ / "").string())).toStdString();
    }

    ScratchFolder folder_;

private slots:
    void indices_come_before_the_work_on_each_element() {
        QCOMPARE(snippet(*open_npy(), "", "abs(x.astype('bfloat16')).transpose(2, 1, 0)[-1, ::-2]"),
                 "import ml_dtypes  # Gives NumPy the narrow dtypes.\nimport numpy as np\n\n"
                 "x = np.load('a.npy', mmap_mode='r')[:, 1::2, 4]\n"
                 "x = abs(x[:, ::-1].T.astype('bfloat16'))\n");
    }

    void a_field_is_picked_after_the_indices() {
        const auto document = open(
            "r.npy", npy_bytes("{'descr': [('a', '<f4'), ('b', '|u1', (2,))], 'fortran_order': False, 'shape': (5,)}",
                               std::string(30, '\0')));
        QVERIFY(snippet(*document, "", "x['a'][1:3]").ends_with("'r')[1:3]\nx = x['a']\n"));
        QVERIFY(snippet(*document, "", "x['b'][:, 1]").ends_with("'r')\nx = x['b'][:, 1]\n"));
    }

    void numpy_is_told_to_add_and_regroup_as_a_view_does() {
        const auto document = open_npy();
        QVERIFY(snippet(*document, "", "x.mean(0)[1]").ends_with("x.mean(0, dtype='float64').astype('float32')[1]\n"));
        QVERIFY(snippet(*document, "", "x.mT.view('uint8')[1]")
                    .ends_with("x = np.ascontiguousarray(x.transpose(0, 2, 1), 'float32').view('uint8')[1]\n"));
    }

    void what_is_loaded_and_what_follows_make_the_same_view() {
        const auto document = open_npy();
        const auto positions = std::make_shared<CountingSource>(Shape{4, 6, 5});
        std::mt19937_64 random(1);
        for (int round = 0; round < 500; ++round) {
            const DenseView dense = DenseView::random(positions->shape(), 5, random);
            QString steps = QString::fromStdString(snippet(*document, "", dense.expression)).section("'r')", 1);
            const ViewMap map =
                ViewExpression::parse(steps.remove("x = x").toStdString()).apply(ViewMap(positions->shape()));
            QVERIFY2(map.shape() == dense.shape && values_of(*make_view(positions, map)) == dense.positions,
                     dense.expression.c_str());
        }
    }

    void safetensors_are_sliced_by_their_library() {
        const auto document = open(
            "a.safetensors", safetensors_bytes("{'w': {'dtype': 'U8', 'shape': [3, 9], 'data_offsets': [0, 27]},"
                                               "'q': {'dtype': 'F8_E5M2', 'shape': [2], 'data_offsets': [27, 29]}}",
                                               std::string(29, '\0')));
        QCOMPARE(snippet(*document, "w", "x[1, 2::4]"),
                 "from safetensors import safe_open\n\nwith safe_open('a.safetensors', framework='np') as file:\n"
                 "    x = file.get_slice('w')[1, 2:7][::4]\n");
        QVERIFY(snippet(*document, "q", "x[1]").ends_with(".view(torch.uint8).numpy().view('float8_e5m2')[1]\n"));
    }

    void h5py_gets_the_name_that_the_file_has() {
        PythonRequest request{"a.h5", "g/caf\\xe9", DType::Int8, {4, 9}, {{2, 1}, {1, 3, 2}}, {true, false}};
        QCOMPARE(hdf5_format().python_loader(request).lines,
                 "with h5py.File('a.h5', 'r') as file:\n    x = file[b'g/caf\\xe9'][2, 1:6:2]\n");
        request.dtype = DType::BFloat16;
        QVERIFY(hdf5_format().python_loader(request).lines.find("select_hyperslab((2, 1), (1, 3), (1, 2))\n"
                                                                "    x = np.empty((3,), 'bfloat16')") !=
                std::string::npos);
    }

    void h5py_leaves_the_axes_of_an_array_type_to_numpy() {
        const Sample sample([](hid_t file) { write_every_type(file); });
        const auto document = Document::open(sample.path(), std::make_shared<ChunkCache>(1 << 20));
        QVERIFY(snippet(*document, "array", "x[1, 0]").ends_with("file['array'][1]\nx = x[0]\n"));
        QVERIFY(snippet(*document, "array", "x[:, 1:]").ends_with("file['array'][...]\nx = x[:, 1:]\n"));
        QVERIFY(snippet(*document, "array", "x[1:]").ends_with("file['array'][1:]\n"));
    }

    void text_from_a_file_stays_text() {
        const PythonRequest request{"gr\u00f6\u00dfe\xff.h5", "it's\n\"\\\u2028", DType::Int8};
        QCOMPARE(hdf5_format().python_loader(request).lines,
                 "with h5py.File('gr\u00f6\u00dfe\\udcff.h5', 'r') as file:\n"
                 "    x = file['it\\'s\\n\"\\\\\\u2028'][...]\n");
    }

    void unsaved_edits_are_mentioned() {
        const auto document = open_npy();
        const OpenTensor tensor = document->open_tensor("");
        QVERIFY(python_snippet(*document, tensor, {}).find("unsaved") == std::string::npos);
        tensor.fill(tensor.map, 1);
        QVERIFY(python_snippet(*document, tensor, {}).find("unsaved") != std::string::npos);
    }
};

QTEST_APPLESS_MAIN(PythonSnippetTest)
#include "python_snippet_test.moc"
