"""Choosing a query photo: a sample, an upload or the camera."""

from dataclasses import dataclass

import streamlit as st

from core.catalogue import Catalogue, LabelledQuery
from core.photos import Box, Photo
from core.photos import photo as photos
from dashboard import session
from dashboard.widgets.cards import thumbnail_url

SAMPLES_SHOWN = 10


@dataclass(frozen=True)
class Picked:
    """A sample comes with its box and its saved query. An upload stays in this tab's memory."""

    photo: Photo
    box: Box | None = None
    sample: LabelledQuery | None = None


def photo_picker(catalogue: Catalogue) -> Picked | None:
    sources = ["Sample"] * bool(session.query_sets()) + ["Upload", "Camera", "No photo"]
    source = st.segmented_control(
        "Photo", sources, default=sources[0], required=True, label_visibility="collapsed"
    )
    if source == "Sample":
        return sample_picker(catalogue)
    return None if source == "No photo" else upload_picker(camera=source == "Camera")


def upload_picker(
    *,
    camera: bool = False,
    key: str = "query",
    label: str = "A photo of someone wearing the garment",
) -> Picked | None:
    if camera:
        file = st.camera_input(label, key=f"{key}-camera", width=420)
    else:
        # No list of types: a photo is known by its content, whatever its extension.
        file = st.file_uploader(label, key=key, max_upload_size=photos.MAX_BYTES // 10**6)
    # Kept between reruns, so that a large photo is decoded once. It goes when the file does.
    file_id, picked = st.session_state.get(f"{key}-picked", (None, None))
    if file is None or file.file_id != file_id:
        picked = Picked(Photo(file.getvalue(), file.name)) if file else None
        st.session_state[f"{key}-picked"] = (file and file.file_id, picked)
    return picked


def sample_picker(catalogue: Catalogue) -> Picked:
    samples = catalogue.queries_in(session.query_sets())
    turns = st.session_state.setdefault("sample_turns", 0)
    first = turns * SAMPLES_SHOWN % len(samples)
    shown = (samples * 2)[first : first + min(SAMPLES_SHOWN, len(samples))]
    urls = [thumbnail_url(catalogue.photo_path(sample.photo), 168) for sample in shown]
    with st.container(key="samples", horizontal=True, vertical_alignment="center"):
        chosen = st.pills(
            "Samples",
            range(len(shown)),
            default=0,
            required=True,
            format_func=lambda i: f"![Sample {first + i + 1}]({urls[i]})",
            label_visibility="collapsed",
        )
        if len(samples) > SAMPLES_SHOWN:
            turn = {"sample_turns": turns + 1}
            st.button("More", on_click=st.session_state.update, args=(turn,), type="tertiary")
    sample = shown[chosen or 0]
    return Picked(catalogue.photo(sample.photo), sample.adjusted_box or sample.box, sample)
