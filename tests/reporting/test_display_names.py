import pytest

from wardwatch.reporting.display_names import format_definitions, format_display_name


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("has_ivh_or_shunt", "Intraventricular haemorrhage or shunt"),
        ("has_ecmo", "ECMO"),
        ("wbc", "White cells"),
        ("mean_pressure_change", "Mean arterial pressure, change"),
        ("icu_physicians_overhead", "ICU physicians overhead"),
        ("sepsis3", "Sepsis-3"),
    ],
)
def test_a_code_name_has_a_display_name_which_stays_unchanged(name, expected):
    assert format_display_name(name) == format_display_name(expected) == expected


def test_a_pooled_definition_keeps_its_source_names():
    text = "sepsis3 (north_1) or hourly_rise (south)"
    assert format_definitions(text) == "Sepsis-3 (north_1) or Hourly SOFA rise (south)"
