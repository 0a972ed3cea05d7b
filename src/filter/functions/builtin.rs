//! Functions that a dialect has and histc does not translate. They pass to their own dialect's targets unchecked.

use super::lists;
use crate::model::target::Dialect;

const BOTH: &str = "acos ascii asin atan avg char concat_ws cos cot cume_dist degrees exp first_value greatest grouping
    grouping_id last_value least log log10 ltrim percent_rank pi power radians rand reverse round rtrim sign sin soundex
    space sqrt string_agg tan translate trim";

const SPARK: &str = "any any_value approx_count_distinct array array_agg array_contains array_distinct array_join
    array_max array_min base64 bigint bit_length bool_and bool_or boolean bround btrim cbrt ceil ceiling chr collect_list
    collect_set concat_ws contains convert_timezone count_if crc32 current_timezone date_from_unix_date date_part datepart
    dayofweek decimal decode double element_at elt encode endswith every explode find_in_set first float floor
    format_number format_string from_json from_unixtime from_utc_timestamp get_json_object hash hex initcap int isnan last
    ln localtimestamp locate log2 lpad make_date make_interval make_timestamp max_by md5 mean median min_by mod mode
    monotonically_increasing_id months_between named_struct nanvl next_day nth_value nvl2 octet_length overlay percentile
    percentile_approx pmod position pow randn random range regexp_count regexp_extract regexp_extract_all regexp_instr
    regexp_like regexp_replace regexp_substr repeat replace rint rlike rpad sequence sha1 sha2 shuffle size smallint some
    sort_array split split_part stack startswith stddev stddev_pop stddev_samp string struct substring_index timestamp
    timestamp_micros timestamp_millis timestamp_seconds to_char to_date to_json to_number to_timestamp to_unix_timestamp
    to_utc_timestamp to_varchar try_add try_divide try_element_at try_multiply try_subtract try_to_number try_to_timestamp
    unbase64 unhex unix_date unix_micros unix_millis unix_seconds unix_timestamp uuid var_pop var_samp variance weekday
    xxhash64";

const TSQL: &str = "approx_count_distinct atn2 binary_checksum charindex checksum choose crypt_gen_random datalength
    datetime2fromparts datetimefromparts datetimeoffsetfromparts db_name difference format generate_series hashbytes isdate
    isjson isnumeric json_query json_value nchar newid openjson parsename patindex quotename replicate smalldatetimefromparts
    square stdev stdevp str string_split stuff switchoffset sysdatetimeoffset timefromparts todatetimeoffset unicode var varp";

pub fn names(dialect: Dialect) -> impl Iterator<Item = &'static str> {
    let names = match dialect {
        Dialect::Spark => SPARK,
        Dialect::Tsql => TSQL,
    };
    BOTH.split_ascii_whitespace().chain(names.split_ascii_whitespace())
}

pub fn is_builtin(dialect: Dialect, name: &str) -> bool {
    names(dialect).any(|listed| listed == name)
}

pub fn is_random(name: &str) -> bool {
    lists("rand randn random uuid shuffle monotonically_increasing_id newid crypt_gen_random", name)
}

/// The parser takes these for a function's name if a parenthesis follows, where no engine does.
pub fn is_keyword(name: &str) -> bool {
    let words = "all and as between by distinct else end except from group having intersect into is join on or order \
        select then top union values when where with";
    lists(words, name)
}

/// These run code or SQL that histc cannot see, which might write.
pub fn is_forbidden(name: &str) -> bool {
    lists("openquery openrowset opendatasource reflect try_reflect java_method identifier", name)
}
