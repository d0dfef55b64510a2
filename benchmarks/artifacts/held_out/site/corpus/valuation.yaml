contract_sum_gbp: 4860000
certified_to_date_gbp: 2135000
approved_variations_gbp: 174500
retention_held_gbp: 64050
