#include "support/unit.h"
#include "support/uploads.h"

TEST(dialects) {
    const UploadCase cases[] = {
        {"id,text\r007,a\r8,\"b\n\"\"c\"\"\"\r", "007|a\n8|b\n\"c\""},
        {"sep=|\n ID | Text \n1|a, b; c", "1|a, b; c"},
        {"id, text, n\n1, \"a, b\", 2", "1|a, b||n=2"},
        {"Name:,Text:\nann,a", "|a||Name::ann"},
        {"id,text\n1, a \n", "1| a "},
        {"Report,Mentions,\nDate:,1 Jan 2023,\n,,\nid,text,n\n1,a,2\n,,\n\n2,b,3\n", "1|a||n=2\n2|b||n=3"},
        {"Protein\nSource,A survey\nname,x,y\na,1,2\nb,3,4", "|||name:a|x=1|y=2\n|||name:b|x=3|y=4"},
        {",text,n\n0,a,1\n1,b,2", "|a||n=1\n|b||n=2"},
        {",x\nann,1\nbob,2", "|||column_1:ann|x=1\n|||column_1:bob|x=2"},
        {"a,a,\n1,2,\n3,4", "|||a=1|a_2=2\n|||a=3|a_2=4"},
        {"id,text\n1,a\nid,text\n2,b", "1|a\n2|b"},
        {"name,x\n---,---\na,1\nTotal,1\n", "|||name:a|x=1"},
        {"sex,x\nTotal,1\nf,2\nTotal,3", "|||sex:Total|x=1\n|||sex:f|x=2\n|||sex:Total|x=3"},
        {"id,text\n1,5\" nails", "1|5\" nails"},
        {"id\ttext\n1\t\"Sorry\" is no bed\n2\tb", "1|\"Sorry\" is no bed\n2|b"},
        {"text\nyes, and\nno, but", "|yes, and\n|no, but"},
        {"\"text\"\n\"a\"", "|a"},
        {"x\n1\n2", "|||x=1\n|||x=2"},
        {"id,text\n", ""},
        {"1,2\n3,4", "|||column_1=1|column_2=2\n|||column_1=3|column_2=4", "header_row=0"},
        {"a,b\nc,d\ne,f", "|||c:e|d:f", "header_row=2"},
        {"id,text\n1,\"a\n2,b", "1|\"a\n2|b", "quotes=none"},
        {"Key,Words,id\n1,a,2", "1|a||id=2", "id_field=key&text_field=Words"},
    };
    assert_uploads(cases, COUNT_OF(cases), NULL);
}

TEST(broken_tables) {
    const UploadCase cases[] = {
        {"id,text\n1,a\n2,b,c\n", "malformed_csv: Record 2, line 3"},
        {"id,text,n\n1,\"a\nb\",1\n2,b", "malformed_csv: line 4: The row has 2"},
        {"id,text\n1,\"a\n2,b\n", "malformed_csv: never closed"},
        {"id,text\n1,\"a\"b\n", "malformed_csv: stray"},
        {"id,text\n1,\"a\n2,b\n3,c,d\n4,\"e\"", "2|b\n4|e", "on_error=skip"},
        {"a,b,c\n1,2\n1,2,3,4\n", "malformed_csv: line 2", NULL, "text/csv"},
        {"1.5,2\n3,4", "missing_header: header_row=0"},
        {"id,text1,a2,b", "malformed_csv: --data-binary", NULL, "text/csv"},
        {"id,text\n5.70306E+17,a", "rounded_ids: id_field=none"},
        {"id;text\n5,70306E+17;a", "|a||id:5,70306E+17", "id_field=none"},
        {"id,text\n570306133677760000,a\n570301130888122000,b", "rounded_ids: 15th digit"},
        {"id,text\n1,a", "unknown_field: It has: id, text", "text_field=words"},
    };
    assert_uploads(cases, COUNT_OF(cases), NULL);
}

TEST(columns_are_typed_whole) {
    const UploadCase cases[] = {
        {"a,b,c,d\n007,1,TRUE,1\n12,x,false,NA", "|||a:007|b:1|c!true|d=1\n|||a:12|b:x|c!false"},
        {"a;b\n1.234,5;1.200\n−0,5;3", "|||a=1234.5|b=1200\n|||a=-0.5|b=3"},
        {"a;b\n1 234,5;1'000\n2;3", "|||a=1234.5|b=1000\n|||a=2|b=3"},
        {"a,b\n\"1,200\",1.200\n\"12,34,567\",2", "|||a=1200|b=1.2\n|||a=1234567|b=2"},
        {"text;a\nx;1,200", "ambiguous_numbers: decimal="},
        {"text;a\nx;1,200", "|x||a=1.2", "decimal=comma"},
        {"text;Reach\nx;1,200", "|x||Reach=1200"},
        {"text;a\nx;1,5\ny;2.5", "|x||a:1,5\n|y||a:2.5"},
        {"text,zip\nx,12345", "|x||zip:12345", "as_text=zip"},
        {"text,region,kind\nNA,NA,?\nb,EU,none", "|NA||region:NA\n|b||region:EU|kind:none"},
        {"id,text\n1.0,a\n2.0,b", "1|a\n2|b"},
        /* Corpora hold the ids made from content, so those must never change. */
        {"id,text,n\n=\"007\",a,1\nNA,b,2", "007|a||n=1\n0be56fa88c592b98|b||n=2"},
        {"id,vector\n1,\"[1, 2.5]\"", "1|||#1|#2.5"},
        {"id,comment\n1,5", "1|||comment=5"},
    };
    assert_uploads(cases, COUNT_OF(cases), NULL);
}

TEST(dates) {
    const UploadCase cases[] = {
        {"text,date\na,01/02/2023\nb,13/02/2023", "|a|2023-02-01T00:00:00Z\n|b|2023-02-13T00:00:00Z"},
        {"text,date\na,1/2/23 12:05 AM\nb,2/13/23", "|a|2023-01-02T00:05:00Z\n|b|2023-02-13T00:00:00Z"},
        {"text,date\na,01/02/2023", "ambiguous_dates: `01/02/2023`"},
        {"text,date\na,13/02/2023\nb,02/13/2023", "ambiguous_dates: one way"},
        {"text,date\na,01/02/2023", "|a|2023-01-02T05:00:00Z", "date_order=month_first&tz=America/New_York"},
        {"text,date\na,23-01-09", "ambiguous_dates: year_first"},
        {"text,date\na,23-01-09", "|a|2023-01-09T00:00:00Z", "date_order=year_first"},
        {"text,date,time\na,2023-01-09,1:30 PM", "|a|2023-01-09T13:30:00Z"},
        {"date,time,x\noctober,12,1", "|||date:october|time=12|x=1"},
        {"text,date\na,44935.5625", "|a|2023-01-09T13:30:00Z"},
        {"text,Order date\na,44935.5625", "|a|2023-01-09T13:30:00Z"},
        {"text,date\na,1673271000\nb,", "|a|2023-01-09T13:30:00Z\n|b"},
        {"text,date\na,1.67327E+12", "invalid_timestamp: rounded"},
        {"text,date\na,2023-01-09\nb,2023-02-31", "invalid_timestamp: Record 2, line 3"},
    };
    assert_uploads(cases, COUNT_OF(cases), NULL);
}

TEST(our_own_download) {
    const UploadCase cases[] = {
        {"id,text,timestamp,fields.text,fields.n,counts.a "
         "b,vector.0,vector.1\n1,'@a,,NA,-1,2,1,2\n2,''b,,\"\",,,,",
         "1|@a||text:NA|n=-1|a b*2|#1|#2\n2|'b||text:"},
        {"id,text,timestamp\n1,'@a,\n2,@b,", "1|'@a\n2|@b"},
        {"id,text\n1,'@a", "1|'@a"},
    };
    assert_uploads(cases, COUNT_OF(cases), NULL);
}

TEST(batches_agree) {
    const UploadCase cases[] = {
        {"text;zip;score;date\na;A1;0,5;13/01/2023", "|a|2023-01-13T00:00:00Z|zip:A1|score=0.5"},
        {"text;ZIP;Score;date\nb;12;1,200;01/02/2023", "|b|2023-02-01T00:00:00Z|zip:12|score=1.2"},
    };
    SCOPED(schema_free) Schema schema = {0};
    assert_uploads(cases, COUNT_OF(cases), &schema);
}

TEST(a_full_year_is_never_the_day) {
    const UploadCase cases[] = {
        {"text,date\na,23-01-09", "|a|2023-01-09T00:00:00Z", "date_order=year_first"},
        {"text,date\nb,01/02/2023", "invalid_timestamp: year first"},
    };
    SCOPED(schema_free) Schema schema = {0};
    assert_uploads(cases, COUNT_OF(cases), &schema);
}

TEST(a_download_keeps_its_decimal_point) {
    const UploadCase cases[] = {
        {"text;n\na;0,5", "|a||n=0.5"},
        {"id,text,timestamp,fields.n\n1,b,,1.234", "1|b||n=1.234"},
    };
    SCOPED(schema_free) Schema schema = {0};
    assert_uploads(cases, COUNT_OF(cases), &schema);
}

TEST(an_exact_name_keeps_its_field) {
    const UploadCase cases[] = {
        {"text,n\na,1", "|a||n=1"},
        {"text,N,n\nb,100,2", "|b||N=100|n=2"},
    };
    SCOPED(schema_free) Schema schema = {0};
    assert_uploads(cases, COUNT_OF(cases), &schema);
}

TEST(plain_text_and_forms) {
    const UploadCase cases[] = {
        {"a, b\r\n\r\nc\n", "|a, b\n|c"},
        {"[deleted]\nyes, no", "|[deleted]\n|yes, no", NULL, "text/plain"},
        {"a\nb", "unsupported_media_type: application/xml", NULL, "application/xml"},
        {"one line", "|one line", NULL, "text/plain"},
        {"yes, and\nno, but", "ambiguous_input: input=csv"},
        {"id,text\n1,a", "|id,text\n|1,a", "input=text"},
        {"id\ttext\n1\ta", "1|a", NULL, "text/plain"},
    };
    assert_uploads(cases, COUNT_OF(cases), NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dialects),
        cmocka_unit_test(broken_tables),
        cmocka_unit_test(columns_are_typed_whole),
        cmocka_unit_test(dates),
        cmocka_unit_test(our_own_download),
        cmocka_unit_test(batches_agree),
        cmocka_unit_test(a_full_year_is_never_the_day),
        cmocka_unit_test(a_download_keeps_its_decimal_point),
        cmocka_unit_test(an_exact_name_keeps_its_field),
        cmocka_unit_test(plain_text_and_forms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
