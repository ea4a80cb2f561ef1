"""Invented patients in eICU's layout.

Hospital 1 has a septic admission (unit stays 11 and 12), a surgical one (21), and three without an order of a
known antibacterial (41 to 43). Hospital 2 has no orders.
"""

FILES = {
    "patient": """\
patientunitstayid,uniquepid,patienthealthsystemstayid,hospitalid,gender,age,admissionheight,admissionweight,\
hospitaladmittime24,hospitaladmitoffset,hospitaldischargeoffset,hospitaldischargelocation,\
hospitaldischargestatus,unittype,unitadmitsource,unitstaytype,unitdischargeoffset,unitdischargestatus
11,001-1,1,1,Female,> 89,160,50,08:00:00,-120,9000,Death,Expired,MICU,Emergency Department,admit,1440,Alive
12,001-1,1,1,Female,> 89,,,08:00:00,-5880,3240,Death,Expired,MICU,Floor,readmit,1440,Alive
21,001-2,2,1,Male,60,,,06:00:00,-360,5000,Other Hospital,Alive,SICU,Operating Room,admit,2880,Alive
31,002-1,3,2,Unknown,45,,,00:00:00,0,2880,Home,Alive,MICU,Floor,admit,2880,Alive
41,001-4,4,1,Male,50,,,00:00:00,0,2880,Home,Alive,MICU,Floor,admit,2880,Alive
42,001-5,5,1,Male,50,,,00:00:00,0,2880,Home,Alive,MICU,Floor,admit,2880,Alive
43,001-6,6,1,Male,50,,,00:00:00,0,2880,Home,Alive,MICU,Floor,admit,2880,Alive
""",
    "vitalPeriodic": """\
vitalperiodicid,patientunitstayid,observationoffset,temperature,sao2,heartrate,respiration,etco2,\
systemicsystolic,systemicdiastolic,systemicmean
1,11,3,,97,100,0,,,,
2,11,8,,96,110,20,,90,50,
3,11,13,,95,180,22,,,,
4,21,5,,99,70,14,,,,
""",
    "vitalAperiodic": """\
vitalaperiodicid,patientunitstayid,observationoffset,noninvasivesystolic,noninvasivediastolic,noninvasivemean
1,11,4,120,70,87
2,11,9,124,72,89
""",
    "lab": """\
labid,patientunitstayid,labresultoffset,labresultrevisedoffset,labname,labresult,labresulttext,\
labmeasurenamesystem
1,11,-60,-20,platelets x 1000,40.0000,40,K/mcL
2,11,30,60,creatinine,9.0000,9,mg/dL
3,11,30,90,creatinine,0.9000,0.9,mg/dL
4,11,30,60,troponin - I,,<0.02,ng/mL
5,11,30,60,Temperature,37.0000,37,&#176;C
6,11,5820,5850,lactate,3.0000,3,mmol/L
7,21,60,90,platelets x 1000,90.0000,90,K/mcL
8,31,60,90,platelets x 1000,30.0000,30,K/mcL
9,99,60,90,platelets x 1000,30.0000,30,K/mcL
""",
    "nurseCharting": """\
nursingchartid,patientunitstayid,nursingchartoffset,nursingchartentryoffset,nursingchartcelltypevallabel,\
nursingchartcelltypevalname,nursingchartvalue
1,11,0,12,Temperature,Temperature (C),38.5
2,11,0,12,Temperature,Temperature (F),101.3
3,11,20,20,O2 L/%,O2 L/%,4
4,11,40,40,O2 L/%,O2 L/%,40
""",
    "respiratoryCharting": """\
respchartid,patientunitstayid,respchartoffset,respchartentryoffset,respchartvaluelabel,respchartvalue
1,11,100,100,FiO2,60%
2,11,100,100,Tidal Volume (set),400
""",
    "intakeOutput": """\
intakeoutputid,patientunitstayid,intakeoutputoffset,intakeoutputentryoffset,cellpath,cellvaluenumeric
1,11,120,120,flowsheet|Flowsheet Cell Labels|I&O|Output (ml)|Foley cath,150.0000
2,11,120,120,flowsheet|Flowsheet Cell Labels|I&O|Output (ml)|Urine Count,1.0000
""",
    "physicalExam": """\
physicalexamid,patientunitstayid,physicalexamoffset,physicalexampath,physicalexamvalue
1,11,15,notes/Progress Notes/Physical Exam/Physical Exam/Neurologic/GCS/Motor Score/6,6
2,11,15,notes/Progress Notes/Physical Exam/Physical Exam/Neurologic/GCS/Score/scored,scored
""",
    "medication": """\
medicationid,patientunitstayid,drugorderoffset,drugstartoffset,drugstopoffset,drugordercancelled,drugname,\
drughiclseqno,routeadmin,frequency,prn,gtc
1,11,-40,-30,2850,No,,900001,IV,Q12H,No,0
2,11,0,10,700,Yes,AZTREONAM 1 G IV SOLR,900001,IV,Q8H,No,0
3,11,50,60,600,No,,4042,IVPB,Once X1,No,0
4,11,70,0,0,No,meropenem,,IV,Q8H,No,0
5,11,0,80,80,No,cefTRIAXone,,MISC,Pyxis,No,0
6,11,0,90,900,No,cefepime,,MISC,Q8H,No,0
7,11,0,500,400,No,linezolid,,IV,Q12H,No,0
8,11,0,10,700,No,ZOSYN,900002,IV,Q8H,Yes,0
9,11,0,10,700,No,ASPIRIN,900002,PO,Daily,No,0
10,11,0,10,700,No,,900002,PO,Daily,No,0
11,21,0,30,1470,No,ceFAZolin,3976,IV,Q8H,No,0
12,41,0,30,1470,No,,900003,IV,Q8H,No,19
""",
    "infusionDrug": """\
infusiondrugid,patientunitstayid,infusionoffset,drugname,drugrate
1,11,200,Norepinephrine (mcg/min),10
2,11,260,Norepinephrine (ml/hr),15
3,11,320,Norepinephrine (mcg/min),OFF
4,31,10,Zosyn (ml/hr),25
""",
    "microLab": """\
microlabid,patientunitstayid,culturetakenoffset,culturesite,organism
1,21,2000,"Blood, Venipuncture",no growth
2,99,0,"Blood, Venipuncture",no growth
""",
    "treatment": """\
treatmentid,patientunitstayid,treatmentoffset,treatmentstring
1,12,60,infectious diseases|medications|therapeutic antibacterials|vancomycin
2,31,60,infectious diseases|medications|therapeutic antibacterials|vancomycin
3,42,60,pulmonary|medications|antibacterials
4,43,60,surgery|infection|prophylactic antibacterials|for surgery
""",
    "diagnosis": """\
diagnosisid,patientunitstayid,diagnosisoffset,icd9code
1,21,45,"038.9, A41.9"
""",
}


def write_eicu_sample(directory):
    directory.mkdir(exist_ok=True)
    for table, text in FILES.items():
        (directory / f"{table}.csv").write_text(text, encoding="utf-8")
