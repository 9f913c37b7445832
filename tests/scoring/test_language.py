import pytest

from cutline.workflow.scorers.catalogue import ENGLISH, FOR_ENGLISH, LEXICAL, MULTILINGUAL
from support.data import shared

pytestmark = pytest.mark.slow

PLAIN = [
    ("The shop opens at nine.", f"It is open from {hour} in the morning.") for hour in range(95)
]
SPANISH = [("La tienda abre a las nueve.", "El pedido llega en tres días.")]
FILES = {
    "english": (PLAIN, ENGLISH),
    "names": (
        [("Gabriel García Márquez", "García Márquez"), ("Nguyễn Du", "It was Antonín Dvořák.")],
        ENGLISH,
    ),
    "code": (
        [("def f(x): return x*2", "f = lambda x: x + x"), ("ls -la /tmp", "SELECT id FROM users;")],
        ENGLISH,
    ),
    "symbols": (
        [("3.14", "π"), ("$5", "5 €"), ("A", "yes 👍"), ("2 µm", "“two” — or so")],
        ENGLISH,
    ),
    "one stray row": (PLAIN + SPANISH, ENGLISH),
    "spanish": (SPANISH, MULTILINGUAL),
    "short spanish": (
        [("sí", "no"), ("el perro", "un perro"), ("tres años", "tres meses"), ("rojo", "azul")],
        MULTILINGUAL,
    ),
    "vietnamese": ([("ba ngày", "Cửa hàng mở lúc chín giờ")], MULTILINGUAL),
    "one character": ([("是", "否")], MULTILINGUAL),
    "russian": ([("Да", "Нет")], MULTILINGUAL),
    "only the responses": ([(PLAIN[0][0], SPANISH[0][1])], MULTILINGUAL),
    "a minority at the end": (PLAIN + SPANISH * 5, MULTILINGUAL),
}


@pytest.mark.parametrize(("pairs", "local"), FILES.values(), ids=FILES)
def test_the_default_model_reads_the_language(workspace, load, pairs, local):
    load(pairs)
    plan = workspace.plan_scoring()
    assert [part.name for part in plan.models] == [
        *LEXICAL,
        *(FOR_ENGLISH if local == ENGLISH else [local]),
    ]
    assert any("not all English" in note for note in plan.notes) == (local == MULTILINGUAL)


@pytest.mark.parametrize(("pool", "local"), [("lcqmc", MULTILINGUAL), ("nq301", ENGLISH)])
def test_real_files(workspace, pool, local):
    workspace.import_file(shared(f"pools/{pool}.jsonl"))
    assert workspace.plan_scoring().models[len(LEXICAL)].name == local


def test_foreign_rows_that_come_later_are_noticed(workspace, load):
    load(PLAIN[:3])
    workspace.score()
    load(SPANISH)
    assert {part.name: part.rows for part in workspace.plan_scoring().models}[MULTILINGUAL] == 4
