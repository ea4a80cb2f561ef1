-- The onsets under the definition that the study chose.
select
    onsets.stay_id,
    onsets.definition,
    onsets.onset_at,
    onsets.label_from_at,
    onsets.is_present_on_arrival,
    onsets.suspected_at,
    onsets.antimicrobial_at,
    onsets.antimicrobial,
    onsets.culture_at,
    onsets.specimen,
    onsets.dysfunction_at,
    onsets.baseline_sofa,
    onsets.sofa_at_onset
from {{ ref('onsets_by_definition') }} as onsets
inner join {{ source('settings', 'label_choice') }} as choice on onsets.definition = choice.definition
