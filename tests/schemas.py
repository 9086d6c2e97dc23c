"""What exported scores are checked by."""

from lxml import etree


def schemas(data):
    """The official ones, by the keys of their formats."""
    folder = data / "formats" / "schemas"

    class Neighbours(etree.Resolver):
        def resolve(self, address, id, context):
            return self.resolve_filename(str(folder / address.rpartition("/")[2]), context)

    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(Neighbours())
    return {
        "musicxml": etree.XMLSchema(etree.parse(folder / "musicxml.xsd", parser)),
        "score-mei": etree.RelaxNG(etree.parse(folder / "mei-5.0-CMN.rng")),
        "mensural-mei": etree.RelaxNG(etree.parse(folder / "mei-5.0-Mensural.rng")),
    }


def music(work):
    return [[(note.onset, note.duration, note.pitch) for note in voice.notes] for voice in work.voices]
