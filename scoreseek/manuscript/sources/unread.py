"""Files that are likely to hold pages but are not read, and what the user can do about each."""

from pathlib import PurePath

_ADVICE = {
    "a camera's raw file is not read: export it as JPEG or TIFF": (
        "3fr arw cr2 cr3 crw dng erf fff iiq kdc mos mrw nef nrw orf pef raf raw rw2 rwl sr2 srf srw x3f"
    ),
    "this kind of image is not read: convert it to JPEG, PNG or TIFF": (
        "cpt dcx emf eps exr hdp jb2 jbig2 jpm jxl jxr pcd pct pcx pict ps psb psd qoi sid svg tga wdp xcf"
    ),
    "this kind of document is not read: convert it to PDF": "djv djvu epub oxps xps",
    "this kind of archive is not read: unpack it": "7z bz2 cb7 cbr gz rar tar tgz xz zst",
}
_BY_SUFFIX = {f".{suffix}": advice for advice, suffixes in _ADVICE.items() for suffix in suffixes.split()}


def advice_on(path: PurePath) -> str:
    """Empty unless the file is of such a kind."""
    return _BY_SUFFIX.get(path.suffix.lower(), "")
