"""The sliders of a map, its presets and its saved settings."""

from dataclasses import asdict

import streamlit as st

from core.catalogue import Catalogue
from core.errors import RackmatchError
from core.maps import tuning as tunings
from core.maps.tuning import CHOICES, DEFAULT, PRESETS, SLIDERS, Tuning
from dashboard import session
from dashboard.maps import address
from dashboard.widgets.messages import errors_shown, literal

_KEYS = {name: address.state_key(name) for name in (*SLIDERS, *CHOICES)}


def restore() -> None:
    """Starts the sliders on the URL's settings, and says which of those cannot be used."""
    if all(key in st.session_state for key in _KEYS.values()):
        return
    tuning = st.session_state.get("map-tuning", DEFAULT)
    for name in _KEYS:
        try:
            if name in st.query_params:
                tuning = tuning.changed({name: st.query_params[name][:40]}).on_sliders()
        except RackmatchError as error:
            st.warning(literal(f"A setting in the link was left out: {error}"))
    _turn_to(tuning)


def sliders(catalogue: Catalogue) -> Tuning:
    """The settings now chosen, which it keeps in the URL."""
    tuning = DEFAULT.changed({name: st.session_state[key] for name, key in _KEYS.items()})
    st.session_state["map-tuning"] = tuning
    address.publish(**asdict(tuning))
    _presets(PRESETS | tunings.saved(catalogue), tuning)
    for name, slider in SLIDERS.items():
        st.slider(
            slider.label, slider.low, slider.high, step=slider.step, format="%g", key=_KEYS[name]
        )
    with st.popover("More", icon=":material/tune:", width="stretch"):
        for name, choices in CHOICES.items():
            st.segmented_control(name.capitalize(), choices, required=True, key=_KEYS[name])
        if session.owner_only("save settings"):
            st.text_input(
                "Save these settings as",
                key="map-name",
                on_change=_save,
                args=(catalogue,),
                help="`rackmatch som --preset NAME` uses them too.",
            )
    return tuning.on_sliders()


def _turn_to(tuning: Tuning) -> None:
    st.session_state.update({key: getattr(tuning, name) for name, key in _KEYS.items()})


def _presets(offered: dict[str, Tuning], tuning: Tuning) -> None:
    def load() -> None:
        with errors_shown():
            if chosen := offered.get(st.session_state["map-preset"]):
                _turn_to(chosen.on_sliders())

    st.session_state["map-preset"] = next((n for n in offered if offered[n] == tuning), None)
    st.pills(
        "Presets",
        offered,
        format_func=lambda name: f"Paper's {name}" if name in PRESETS else literal(name),
        key="map-preset",
        on_change=load,
        label_visibility="collapsed",
    )


def _save(catalogue: Catalogue) -> None:
    if (name := st.session_state["map-name"]) and session.is_owner():
        st.session_state["map-name"] = ""
        try:
            tunings.save(catalogue, name, st.session_state["map-tuning"])
        except RackmatchError as error:
            st.toast(literal(str(error)), icon=":material/error:")
        else:
            st.toast(literal(f'Saved as "{name}".'), icon=":material/check:")
