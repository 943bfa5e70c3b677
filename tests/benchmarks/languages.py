"""How well each language is understood: new texts on real clips, heard by whisper-small."""

import tempfile
from pathlib import Path

from recordings import DATA, split
from rows import in_stock_voice

from cospeech.dubbing import voice_over, watch
from cospeech.evaluation.apexes import Reference
from cospeech.evaluation.run import pooled
from cospeech.evaluation.table import as_markdown
from cospeech.evaluation.tally import RATE_HZ, tally
from cospeech.media.probe import probe
from cospeech.media.sound import read_sound
from cospeech.options import Options
from cospeech.outputs import staged
from cospeech.stages.ingest import ingest

# About ten seconds each.
CLIPS = ("video/cropped/pats_noah1.mp4", "video/speakervid_full4.mp4", "video/g2s_clip5_nun.mp4")
TEXTS = {
    "en-gb": (
        "The village bakery opens before dawn, and by eight the shelves are nearly empty. Nobody "
        "has ever written the recipe down, although many have tried.",
        "We walked along the coast for three days, slept in small hotels, and ate fish every "
        "evening. It was the best holiday of my life.",
        "A good question is worth more than a quick answer, because it makes people think. That is "
        "why I begin every lesson with a puzzle.",
    ),
    "es": (
        "La panadería del pueblo abre antes del amanecer, y a media mañana ya no queda nada. Nadie "
        "ha escrito nunca la receta, aunque muchos lo han intentado.",
        "Caminamos por la costa durante varios días, dormimos en hoteles pequeños y comimos "
        "pescado cada noche. Fueron las mejores vacaciones de mi vida.",
        "Una buena pregunta vale más que una respuesta rápida, porque obliga a pensar. Por eso "
        "empiezo cada clase con un problema difícil.",
    ),
    "fr": (
        "La boulangerie du village ouvre avant le lever du soleil, et à midi il ne reste plus "
        "rien. Personne n'a jamais écrit la recette, même si beaucoup ont essayé.",
        "Nous avons marché le long de la côte pendant plusieurs jours, et nous avons mangé du "
        "poisson chaque soir. C'était le plus beau voyage de ma vie.",
        "Une bonne question vaut mieux qu'une réponse rapide, parce qu'elle oblige à réfléchir. "
        "Voilà pourquoi je commence chaque leçon par un problème difficile.",
    ),
    "it": (
        "Il forno del paese apre prima dell'alba, e a metà mattina non resta più niente. Nessuno "
        "ha mai scritto la ricetta, anche se molti ci hanno provato.",
        "Abbiamo camminato lungo la costa per diversi giorni, e abbiamo mangiato pesce ogni sera. "
        "È stata la vacanza più bella della mia vita.",
        "Una buona domanda vale più di una risposta veloce, perché costringe a pensare. Per questo "
        "comincio ogni lezione con un problema difficile.",
    ),
    "pt": (
        "A padaria da cidade abre antes do amanhecer, e no meio da manhã não sobra mais nada. "
        "Ninguém nunca escreveu a receita, embora muitos tenham tentado.",
        "Caminhamos pela costa durante vários dias, dormimos em hotéis pequenos e comemos peixe "
        "toda noite. Foram as melhores férias da minha vida.",
        "Uma boa pergunta vale mais do que uma resposta rápida, porque obriga a pensar. Por isso "
        "eu começo cada aula com um problema difícil.",
    ),
    "hi": (
        "हमारे गांव की दुकान सुबह जल्दी खुलती है, और दोपहर तक सारा सामान बिक जाता है। लोग दूर से यहां आते हैं।",
        "हम कई दिन तक नदी के किनारे चलते रहे, और हर शाम साथ में खाना खाया। "
        "यह मेरे जीवन की सबसे अच्छी यात्रा थी।",
        "एक अच्छा सवाल लोगों को सोचने पर मजबूर करता है। इसलिए मैं हर दिन अपना काम एक नए सवाल से शुरू करता हूं।",
    ),
}


def main(folder):
    apexes_s, tallies = split("test"), {lang: [] for lang in TEXTS}
    script, out = folder / "script.txt", folder / "out.mp4"
    for number, name in enumerate(CLIPS):
        media = probe(DATA / name)
        gestures = watch(media)
        reference = Reference(tuple(apexes_s[name]), gestures.speed)
        for lang, texts in TEXTS.items():
            script.write_text(texts[number], encoding="utf-8")
            ingested = in_stock_voice(ingest(media, Options(script, lang=lang)))
            with staged(out, []) as outputs:
                plan = voice_over(media, ingested, gestures, outputs, folder)
            sound = read_sound(out, RATE_HZ)
            tallies[lang].append(tally(sound, plan, reference, None, False, "whisper-small"))
    print(as_markdown({lang: pooled(clips) for lang, clips in tallies.items()}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
