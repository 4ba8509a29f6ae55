"""Columns of text: their terms and TF-IDF."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from sence_bench import load_dataset
from sence_bench.data import text
from sence_bench.data.checking import checked

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TEXTS = [
    "The cat sat on the mat",
    "the dog sat on the log",
    'A cat, a dog and a 12" record',
    "on the log sat a frog",
    "a zebra crossed the road",
    "one more zebra on the road",
]
FRAME = pd.DataFrame({"x": np.linspace(0, 1, 6), "note": TEXTS, "kind": [*"abcabc"], "y": 1})


def test_free_text_beside_a_table_is_the_tf_idf_of_words_and_characters():
    data = load_dataset(FRAME, "y")
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    characters = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), min_df=3, sublinear_tf=True
    )
    expected = np.hstack([block.fit_transform(TEXTS).toarray() for block in (words, characters)])
    kinds = data.encoder.column_kinds()
    assert sparse.isspmatrix_csr(data.X)
    assert_allclose(data.X[:, kinds == "tfidf"].toarray(), expected)
    assert np.array(data.feature_names)[kinds == "table"].tolist() == [
        *("x", "kind=a", "kind=b", "kind=c")
    ]
    assert data.table["note"].tolist() == TEXTS
    assert not checked(data).encoder.is_edited


def test_a_word_of_the_test_rows_alone_is_not_in_a_fold_s_vocabulary():
    data = load_dataset(FRAME, "y")
    assert "note: word [zebra]" in data.feature_names
    encoder = data.encoder.fitted_to(data.table[:4])
    assert not any("ebr" in name for name in encoder.encoded_names())
    assert encoder.encode(data.table[4:]).shape == (2, len(encoder.column_kinds()))


def test_a_saved_encoder_gives_each_new_row_its_training_row(read, write):
    data = read("x.csv", FRAME.to_csv(index=False), labels="y")
    encoder = pickle.loads(pickle.dumps(data.encoder))
    for rows in (slice(0), slice(2, 3), slice(None)):
        assert_array_equal(encoder.transform(FRAME[rows]).toarray(), data.X[rows].toarray())
    path = write("new.csv", "kind,x,note\na,1,007\n")
    assert encoder.as_table(path)["note"].tolist() == ["007"]


@pytest.mark.parametrize(
    "texts",
    [
        [f"今日は天気がとても良いので散歩に行きます{end}" for end in "ねよかなさわ"],
        [f"сегодня очень хорошая погода {n}" for n in range(6)],
        [*TEXTS[:4], "", None],
        [*TEXTS[:5], "the long road " * 15_000],
    ],
    ids=["Japanese", "Russian", "gaps", "long"],
)
def test_any_free_text_is_found_and_encoded(read, texts):
    frame = FRAME.assign(note=texts)
    data = read("x.csv", frame.to_csv(index=False), labels="y")
    block = data.X[:, data.encoder.column_kinds() == "tfidf"]
    assert (block.getnnz(axis=1) > 0).tolist() == [bool(text) for text in texts]
    assert_array_equal(data.X.toarray(), load_dataset(frame, "y").X.toarray())
    assert np.isfinite(data.X.data).all()


@pytest.mark.parametrize("n_rows", [1, 3])
def test_a_fold_may_have_no_vocabulary(n_rows):
    data = load_dataset(
        FRAME.assign(note=["", None, "", *TEXTS[:3]])[["note", "y"]], "y", text="note"
    )
    X = data.encoder.fitted_to(data.table[:n_rows]).encode(data.table)
    assert (X.shape, X.nnz) == ((6, 2), 0)


def test_short_text_is_named_and_long_answers_are_categories():
    titles = FRAME.assign(note=["Alien", "Aliens", "Alien 3", "300", "Up", "Heat"])
    assert load_dataset(titles, "y").encoder.text == []
    assert "note: word [Alien]" in load_dataset(titles, "y", text=["Note"]).feature_names
    answers = pd.DataFrame({"note": TEXTS[:3] * 4, "y": 1})
    assert load_dataset(answers, "y").X.shape == (12, 3)


def test_the_letter_case_of_a_molecule_is_kept():
    frame = pd.DataFrame({"smiles": ["c1ccccc1", "C1CCCCC1"] * 3, "y": 1})
    X = load_dataset(frame, "y").X
    assert (X[0] != X[1]).nnz


@pytest.mark.parametrize("row", ["1,'{}'", "{{0 1,1 '{}'}}"])
def test_an_arff_file_s_string_of_free_text_is_text(read, row):
    header = "@relation '-C 1'\n@attribute y {0,1}\n@attribute note string\n@data\n"
    data = read("x.arff", header + "\n".join(map(row.format, TEXTS)))
    assert data.table["note"].tolist() == TEXTS


def words_of(texts, **options):
    names = text.TfidfEncoder(**options).fit(pd.DataFrame({"t": texts * 2})).names_["t"]
    return {name[len("t: word [") : -1] for name in names if name.startswith("t: word")}


@pytest.mark.parametrize("word", ["猫", "退款"])
def test_a_chinese_label_can_follow_a_word_of_one_or_two_characters(word):
    generator = np.random.default_rng(0)
    characters = [chr(0x4E00 + number) for number in range(200)]
    y = generator.integers(2, size=400)
    texts = []
    for has_word in y:
        sentence = list(generator.choice(characters, 14))
        sentence[generator.integers(14)] += word * has_word
        texts.append("".join(sentence))
    X = load_dataset(pd.DataFrame({"note": texts, "y": y}), "y", text="note").X
    runs = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), min_df=2, sublinear_tf=True)

    def auc(features):
        model = Ridge().fit(features[:300], y[:300])
        return roc_auc_score(y[300:], model.predict(features[300:]))

    assert auc(X) > max(0.9, auc(runs.fit_transform(texts)) - 0.01)


@pytest.mark.parametrize("sentence", ["किताब अच्छी है", "நல்ல புத்தகம்", "كَتَبَ الوَلَدُ", "ভালো বই"])
def test_a_word_is_not_cut_at_its_combining_signs(sentence):
    assert {word for word in words_of([sentence]) if " " not in word} == set(sentence.split())


def test_each_letter_of_a_script_without_spaces_is_a_word_and_others_stay_whole():
    assert words_of(["买iPhone了"]) == {"买", "iphone", "了", "买 iphone", "iphone 了"}
    assert words_of(["ดีมาก"]) == {"ดี", "ม", "า", "ก", "ดี ม", "ม า", "า ก"}


def test_of_too_many_terms_the_commonest_are_kept_and_ties_go_by_the_alphabet():
    words = [f"w{number:03}" for number in range(300)]
    texts = [*words[::-1], "w250"]
    assert words_of(texts, most_terms=20) == {*words[:19], "w250"}
    table = pd.DataFrame({"t": texts * 3})
    encoder = text.TfidfEncoder(most_terms=20)
    assert_array_equal(encoder.fit_transform(table).toarray(), encoder.transform(table).toarray())
